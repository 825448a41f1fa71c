"""What the checks ask `reference`, beyond the eleven functions.

Each takes the solution first, which may have a mistake put in. Where a mistake's answer would
hang on luck, there is no answer to recognise it by, and NoAnswer says so.
"""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.checks import NoAnswer, tolerance_for
from autograder.rl.episodes import steps_of
from autograder.rl.mdp import MDP
from autograder.rl.puppets import Puppet, for_all_choices
from autograder.rl.worlds import ScriptedWorld

MOST_ITERATIONS = 1000  # no case needs more
ITERATIONS_KEPT = 12  # a wrong formula shows long before, and a wrong stop needs no history
Ending = tuple[np.ndarray, np.ndarray, np.ndarray]  # U, the policy, the lookahead from U


def endings(solution: Any, mdp: MDP, policy: Any, tol: float, iterations: int) -> list[Ending]:
    """Where policy iteration may end: from where the max norm stops, to where the L1 norm does."""
    starts = [policy] * 3
    if policy is None:
        starts = [(np.arange(mdp.n_states) + shift) % mdp.n_actions for shift in range(3)]
    U, last_policy, count = _run(solution, mdp, starts[0], tol, iterations)
    for start, nudge in zip(starts[1:], (1e-10, -1e-10), strict=True):
        other = _run(solution, _ties_broken(mdp, nudge), start, tol, iterations)[0]
        if not (np.abs(other - U) <= tolerance_for(U) / 10).all():
            raise NoAnswer("the answer depends on the random start, or on how ties fall")
    found = [(U, last_policy)]
    before = solution.policy_iteration(mdp, starts[0], tol, count - 1)[0] if tol > 1e-6 else U
    while np.abs(U - before).sum() >= tol and count < min(iterations, 100):
        count, before = count + 1, U
        U, last_policy = solution.policy_iteration(mdp, starts[0], 0, count)
        found.append((U, last_policy))
    return [(U, policy, solution.action_values(mdp, U)) for U, policy in found]


def _run(solution: Any, mdp: MDP, policy: Any, tol: float, iterations: int) -> tuple[Any, Any, int]:
    count = 0
    improve = solution.policy_iteration.__globals__["improve_policy"]

    def counting(*arguments: Any) -> Any:
        nonlocal count
        count += 1
        if count >= MOST_ITERATIONS:
            raise NoAnswer("policy iteration does not settle")
        return improve(*arguments)

    with solution.swapping("policy_iteration", improve_policy=counting):
        U, policy = solution.policy_iteration(mdp, policy, tol, iterations)
    return U, policy, count


def _ties_broken(mdp: MDP, nudge: float) -> MDP:
    bonus = nudge * np.arange(1, mdp.n_actions + 1)[:, None] * (mdp.P > 0)
    return dataclasses.replace(mdp, R=mdp.R + bonus * ~mdp.terminal[:, None, None])


def replay(
    solution: Any, world: ScriptedWorld, actions: Sequence[int], gamma: float, c: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Q after these actions. Then, for each step, Q[s] after and before the latest update."""

    def follow(guess: int) -> tuple[np.ndarray, Puppet]:
        puppet = Puppet(world, actions, itertools.repeat(guess))
        with solution.swapping("q_learning", epsilon_greedy=puppet.choose):
            return solution.q_learning(puppet.world, len(actions), gamma, 1.0, c, None), puppet

    Q, puppet = follow(0)
    if puppet.guessed:
        puppet.require_proper_use()
        if any(not np.array_equal(Q, follow(guess)[0]) for guess in range(1, world.n_actions)):
            raise NoAnswer("Q depends on an action that was chosen and never taken")
    return Q, puppet.seen, puppet.seen_earlier


def q_for_all_choices(solution: Any, world: ScriptedWorld, gamma: float, c: float) -> Any:
    """Q after each sequence of actions: the entry [a1, a2, ...] has shape (S, A)."""
    return for_all_choices(world, lambda actions: replay(solution, world, actions, gamma, c)[0])


# The histories are only for showing a student the first wrong step. They do not use `solution`,
# so that the record holds each of them once, and not again for every mistake.


def iteration_history(solution: Any, mdp: MDP, policy: Any, iterations: int) -> list[np.ndarray]:
    """U, the policy and the lookahead after 0, 1, 2, ... iterations."""
    states, U, history = np.arange(mdp.n_states), np.zeros(mdp.n_states), []
    for i in range(min(iterations, ITERATIONS_KEPT) + 1):
        values = (mdp.P * (mdp.R + mdp.gamma * U)).sum(axis=2)
        best = values >= (top := values.max(axis=1, keepdims=True)) - 1e-6 * tolerance_for(top)
        policy = np.where(best[states, policy], policy, best.argmax(axis=1)) if i else policy
        history.append((U, policy, values))
        U = values[states, policy]
    return [np.array(column) for column in zip(*history, strict=True)]


def trace_history(
    solution: Any, trace: Sequence[Any], n_states: int, n_actions: int, gamma: float, c: float
) -> np.ndarray:
    """Q after 0, 1, 2, ... steps."""
    history, visits = np.zeros((len(trace) + 1, n_states, n_actions)), Counter()
    for Q, new, (s, a, r, s_next, terminated, *_) in zip(history, history[1:], trace, strict=False):
        visits[s, a] += 1
        target = r if terminated else r + gamma * max(Q[s_next].tolist())
        new[:] = Q
        new[s, a] += c / (c + visits[s, a]) * (target - Q[s, a])
    return history


def script_histories(solution: Any, world: ScriptedWorld, gamma: float, c: float) -> np.ndarray:
    """The entry [a1, a2, ...] lists the one history of those actions."""
    steps, size = steps_of(world), (world.n_states, world.n_actions)

    def history(actions: Sequence[int]) -> list[np.ndarray]:
        trace = [(s, a, *rest) for (s, _, *rest), a in zip(steps, actions, strict=True)]
        return [trace_history(solution, trace, *size, gamma, c)]

    return for_all_choices(world, history)
