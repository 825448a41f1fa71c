"""What the checks ask `reference`, beyond the students' functions. Each takes the solution first.

The puzzles' oracles solve for themselves, since the solution may have a mistake put in.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from autograder.checks import NoAnswer
from autograder.rl.episodes import steps_of
from autograder.rl.grids import grid_mdp, start_of
from autograder.rl.mdp import MDP, cells_of
from autograder.rl.puppets import Puppet, for_all_choices
from autograder.rl.sealing import toggle_seal
from autograder.rl.worlds import ScriptedWorld

TIE = 3e-10  # above rounding, and no power of 0.1, which many true gaps on the puzzles' grid are
ITERATIONS_KEPT = 12  # a wrong formula shows long before, and a wrong stop needs no history
Plan = tuple[np.ndarray, np.ndarray, np.ndarray]  # U, the policy, the lookahead from U


def plans(solution: Any, mdp: MDP, tol: float, iterations: int) -> list[Plan]:
    """Where value iteration may end. By the L1 or L2 norm, a loose `tol` is met a little later."""
    found = [solution.value_iteration(mdp, tol, iterations)]
    before = np.zeros(mdp.n_states)
    for count in range(1, min(iterations, 60) if tol > 1e-6 else 0):
        U = solution.value_iteration(mdp, 0, count)[0]
        change, before = np.abs(U - before), U
        if change.sum() < tol:
            break
        if change.max() < tol:
            found.append(solution.value_iteration(mdp, 0, count + 1))
    return [(U, policy, solution.lookahead(mdp, U)) for U, policy in found]


def plan_in_estimate(
    solution: Any, trace: list[Any], n_states: int, n_actions: int, gamma: float
) -> tuple[Plan, MDP]:
    U, policy = solution.plan_from_trace(trace, n_states, n_actions, gamma)
    P, R = solution.estimate_model(trace, n_states, n_actions)
    mdp = MDP(P, R, gamma, np.zeros(n_states, bool))
    return (U, policy, solution.lookahead(mdp, U)), mdp


def _follow(
    solution: Any,
    learner: str,
    script: ScriptedWorld,
    settings: Sequence[Any],
    actions: Sequence[int],
    guesses: Iterable[int] = (),
) -> tuple[np.ndarray, Puppet]:
    """`settings` are the learner's arguments between `env` and `rng`."""
    puppet = Puppet(script, actions, guesses)
    with solution.swapping(learner, choose_action=puppet.choose):
        return getattr(solution, learner)(puppet.world, *settings, None), puppet


def lessons(solution: Any, learner: str, script: ScriptedWorld, settings: Sequence[Any]) -> Any:
    """The entry [a1, a2, ...] lists all that a learner may have learned from those actions.

    There are several where it chooses actions that it never takes, since nobody sees those.
    """
    _, trial = _follow(solution, learner, script, settings, [0] * len(script.script))
    trial.require_proper_use()
    unseen = list(itertools.product(range(script.n_actions), repeat=trial.guessed))
    return for_all_choices(
        script,
        lambda actions: [
            _follow(solution, learner, script, settings, actions, g)[0] for g in unseen
        ],
    )


def replay(
    solution: Any, learner: str, script: ScriptedWorld, settings: Sequence[Any], actions: list[int]
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """As `lessons`, for one long run. Then Q[s] for each step, after and before the last update.

    Only the very last unseen action may matter: SARSA's worlds must not truncate.
    """
    learned, puppet = _follow(solution, learner, script, settings, actions)
    found = [learned]
    for last in range(1, script.n_actions if puppet.guessed else 0):
        guesses = [0] * (puppet.guessed - 1) + [last]
        found.append(_follow(solution, learner, script, settings, actions, guesses)[0])
    if learner != "sarsa":
        return found, puppet.seen, puppet.seen_earlier
    if any(truncated and not ended for *_, ended, truncated in script.script[:-1]):
        raise NoAnswer("Q depends on actions that were chosen and never taken")
    # Within an episode, the update needs the action first, so there is only one Q to choose by.
    begins = np.array([True, *(ended for *_, ended, _ in script.script[:-1])])
    return found, puppet.seen, np.where(begins[:, None], puppet.seen_earlier, puppet.seen)


def iteration_history(solution: Any, mdp: MDP, iterations: int) -> list[np.ndarray]:
    """U, a greedy policy and the lookahead after 0, 1, 2, ... iterations.

    This and the next three are only for showing a student the first wrong step. They do not use
    `solution`, so that the record holds each history once, and not again for every mistake.
    """
    U, history = np.zeros(mdp.n_states), []
    for _ in range(min(iterations, ITERATIONS_KEPT) + 1):
        values = (mdp.P * (mdp.R + mdp.gamma * U)).sum(axis=2)
        best = values >= values.max(axis=1, keepdims=True) - TIE
        history.append((U, best.argmax(axis=1), values))
        U = values.max(axis=1)
    return [np.array(column) for column in zip(*history, strict=True)]


def model_history(solution: Any, trace: list[Any], n_states: int, n_actions: int) -> np.ndarray:
    """P after 0, 1, 2, ... steps, and then R."""
    counts, paid = np.zeros((2, len(trace) + 1, n_states, n_actions, n_states))
    for k, (s, a, r, s_next, _) in enumerate(trace, 1):
        counts[k, s, a, s_next], paid[k, s, a, s_next] = 1, r
    counts, paid = counts.cumsum(axis=0), paid.cumsum(axis=0)
    tries = counts.sum(axis=3, keepdims=True)
    P = np.where(tries, counts / tries.clip(1), np.eye(n_states)[:, None])
    return np.array([P, paid / counts.clip(1)])


def histories(
    solution: Any, learner: str, steps: Sequence[Any], size: Sequence[int], settings: Sequence[Any]
) -> np.ndarray:
    """Q or w after 0, 1, 2, ... of these steps, for each way that SARSA's unseen choices can go."""
    *features, _, gamma, epsilon, alpha = settings
    found = np.zeros((1, len(steps) + 1, *(features[0].shape[2:] if features else size)))
    for k, (s, a, r, s_next, terminated, truncated) in enumerate(steps):
        if features:
            values, direction = found[:, k] @ features[0][s_next].T, features[0][s, a]
        else:
            values, direction = found[:, k, s_next], np.zeros(size)
            direction[s, a] = 1
        if terminated:
            future = np.zeros(len(found))
        elif learner != "sarsa":
            spread = epsilon if learner == "expected_sarsa" else 0
            future = spread * values.mean(axis=1) + (1 - spread) * values.max(axis=1)
        elif truncated or k + 1 == len(steps):
            found, future = found.repeat(size[1], axis=0), values.ravel()
        else:
            future = values[:, steps[k + 1][1]]
        error = r + gamma * future - found[:, k].reshape(len(found), -1) @ direction.ravel()
        found[:, k + 1] = found[:, k] + alpha * np.multiply.outer(error, direction)
    return found


def script_histories(
    solution: Any, learner: str, script: ScriptedWorld, settings: Sequence[Any]
) -> np.ndarray:
    """The entry [a1, a2, ...] lists the histories of those actions."""
    steps, size = steps_of(script), (script.n_states, script.n_actions)

    def learn(actions: Sequence[int]) -> np.ndarray:
        taken = [step._replace(a=a) for step, a in zip(steps, actions, strict=True)]
        return histories(solution, learner, taken, size, settings)

    return for_all_choices(script, learn)


def routes(
    solution: Any, grid: dict[str, Any], gamma: float, slip: float, livings: Sequence[float]
) -> list[str]:
    """How the optimal route ends, for each living reward: "N edge", "F long", "never", "tie", ...

    `grid` holds the arguments of grid_mdp that a puzzle fixes.
    """
    free, paid = (grid_mdp(gamma=gamma, slip=slip, living=living, **grid) for living in (0, 1))
    base, moving = (free.P * free.R).sum(axis=2), (free.P * (paid.R - free.R)).sum(axis=2)
    rewards = values = base + np.multiply.outer(livings, moving)
    for _ in range(math.ceil(math.log(1e-16, gamma))):
        values = rewards + gamma * np.tensordot(values.max(axis=2), free.P, (1, 2))
    best = values > values.max(axis=2, keepdims=True) - TIE
    intended = grid_mdp(gamma=gamma, slip=0, **grid).P.argmax(axis=2).tolist()
    cells = [(free.layout[row][column], row == 0) for row, column in cells_of(free.layout)]

    def ending(is_best: list[list[bool]]) -> str:
        """Follows every best action at once. What still walks after S steps walks in a circle."""
        endings, walking = set(), {(start_of(free.layout), False)}
        for _ in cells:
            walking = {
                (t, long or cells[t][1])
                for s, long in walking
                for t in itertools.compress(intended[s], is_best[s])
            }
            out = {(s, long) for s, long in walking if cells[s][0] in grid["exits"]}
            endings |= {f"{cells[s][0]} {'long' if long else 'edge'}" for s, long in out}
            walking -= out
        endings |= {"never"} if walking else set()
        return endings.pop() if len(endings) == 1 else "tie"

    return [ending(is_best) for is_best in best.tolist()]


def sealed_routes(
    solution: Any, grid: dict[str, Any], tenths: list[list[int]], endings: list[str]
) -> np.ndarray:
    """For every allowed (gamma, slip, living), the position of its ending in `endings`, sealed."""
    livings = [living / 10 for living in tenths[2]]
    verdicts = [
        toggle_seal(endings.index(ending), (gamma, slip, living))
        for gamma, slip in itertools.product(*tenths[:2])
        for living, ending in zip(
            tenths[2], routes(solution, grid, gamma / 10, slip / 10, livings), strict=True
        )
    ]
    return np.reshape(verdicts, [len(options) for options in tenths])


def hasty_run(
    solution: Any, mdp: MDP, claimed: np.ndarray, limit: int
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """The policies of hasty policy iteration, U^Π of the last, and the lookahead from that.

    It starts from `claimed[0]`. Where several better actions tie, it takes the claimed one.
    """
    states, rewards = np.arange(mdp.n_states), (mdp.P * mdp.R).sum(axis=2)
    policies, values = [claimed[0]], rewards
    for i in range(1, limit + 1):
        policy, hint = policies[-1], claimed[min(i, len(claimed) - 1)]
        values = rewards + mdp.gamma * mdp.P @ values[states, policy]
        best = values > values.max(axis=1, keepdims=True) - TIE
        better = np.where(best[states, hint], hint, values.argmax(axis=1))
        policies.append(np.where(best[states, policy], policy, better))
        if np.array_equal(policies[-1], policy):
            break
    followed = states, policies[-1]
    U = np.linalg.solve(np.eye(mdp.n_states) - mdp.gamma * mdp.P[followed], rewards[followed])
    return policies, U, rewards + mdp.gamma * mdp.P @ U
