"""What the checks ask `reference`, beyond the eleven functions.

Each takes the solution first, which may have a mistake put in. Where a mistake's answer would
hang on luck, there is no answer to recognise it by, and NoAnswer says so.
"""

import contextlib
import dataclasses
import itertools
from typing import Any

import numpy as np

from autograder.checks import NoAnswer, Wrong, tolerance_for
from autograder.rl.episodes import relive
from autograder.rl.mdp import MDP
from autograder.rl.worlds import ScriptedWorld

MOST_ITERATIONS = 1000  # no case needs more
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
    solution: Any, world: ScriptedWorld, actions: list[int], gamma: float, c: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Q after these actions. Then, for each step, Q[s] after and before the latest update."""
    Q, rows, guessed = _follow(solution, world, actions, gamma, c, guess=0)
    for guess in range(1, world.n_actions if guessed else 0):
        if not np.array_equal(Q, _follow(solution, world, actions, gamma, c, guess)[0]):
            raise NoAnswer("Q depends on an action that was chosen and never taken")
    return Q, rows[0], rows[1]


def _follow(
    solution: Any, script: ScriptedWorld, actions: list[int], gamma: float, c: float, guess: int
) -> tuple[np.ndarray, np.ndarray, bool]:
    world = dataclasses.replace(script)
    rows = np.zeros((2, len(actions), world.n_actions))
    earlier = np.zeros((world.n_states, world.n_actions))
    guessed = False

    def choose(Q: np.ndarray, s: int, *_: Any) -> int:
        nonlocal guessed
        step = world.steps_taken
        if world.needs_reset or step == len(actions):
            guessed = True
            return guess
        rows[0, step], rows[1, step] = Q[s], earlier[s]
        earlier[:] = Q
        return actions[step]

    with solution.swapping("q_learning", epsilon_greedy=choose):
        Q = solution.q_learning(world, len(actions), gamma, 1.0, c, None)
    if guessed:
        try:
            relive(script, [world.grader_log], len(actions))
        except Wrong as misuse:
            raise NoAnswer(misuse) from misuse
    return Q, rows, guessed


def q_for_all_choices(solution: Any, world: ScriptedWorld, gamma: float, c: float) -> np.ndarray:
    """Q after each sequence of actions: the entry [a1, a2, ...] has shape (S, A)."""
    choices = (world.n_actions,) * len(world.script)
    table = np.full((*choices, world.n_states, world.n_actions), np.nan)
    for actions in itertools.product(*map(range, choices)):
        with contextlib.suppress(NoAnswer, IndexError):
            table[actions] = replay(solution, world, list(actions), gamma, c)[0]
    return table
