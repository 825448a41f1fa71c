"""Planning: value iteration, in a model that you are given and in one that you estimate.

An `mdp` has S = mdp.n_states states and A = mdp.n_actions actions, numbered from 0. mdp.P and
mdp.R are indexed [s, a, s_next], and mdp.gamma is γ. To make one of your own, call
MDP(P, R, gamma, terminal), where `terminal` holds a bool for each state.
"""

from __future__ import annotations

import numpy as np

from autograder.rl.mdp import MDP

Step = tuple[int, int, float, int, bool]  # s, a, r, s_next, terminated


def bellman_backup(mdp: MDP, U: np.ndarray) -> np.ndarray:
    """One sweep of value iteration. Returns the next U, shape (S,).

        U_next(s) = max_a Σ_s′ P(s′|s,a) [R(s,a,s′) + γ U(s′)]

    The right-hand side reads the given U only, never a value from this same sweep.
    """
    # BEGIN SOLUTION
    return lookahead(mdp, U).max(axis=1)
    # END SOLUTION


def value_iteration(
    mdp: MDP, tol: float = 1e-8, max_iterations: int = 10_000
) -> tuple[np.ndarray, np.ndarray]:
    """Back U up until it settles. Returns (U, policy), each of shape (S,).

    U_0 is 0, and U_i is the backup of U_(i−1). Stop at the first i for which
    max_s |U_i(s) − U_(i−1)(s)| < tol, or at i = max_iterations.

    Return U_i, and a policy that is greedy for U_i: in each state, any action with the largest
    Σ_s′ P(s′|s,a) [R(s,a,s′) + γ U_i(s′)].
    """
    # BEGIN SOLUTION
    U = np.zeros(mdp.n_states)
    for _ in range(max_iterations):
        U, previous = bellman_backup(mdp, U), U
        if not _is_moving(U, previous, tol):
            break
    return U, _greedy(mdp, U)
    # END SOLUTION


def estimate_model(
    trace: list[Step], n_states: int, n_actions: int
) -> tuple[np.ndarray, np.ndarray]:
    """Estimate a model from (s, a, r, s_next, terminated) steps. Returns (P, R), each (S, A, S).

        P[s, a, s′] = the share of the steps from s by a that led to s′
        R[s, a, s′] = the mean reward of the steps from s by a to s′, or 0 if there are none

    If a was never tried in s, let it stay there: P[s, a, s] = 1, with reward 0.
    """
    # BEGIN SOLUTION
    counts, paid = _tally(trace, n_states, n_actions)
    return _shares(counts), paid / np.maximum(counts, 1)
    # END SOLUTION


def plan_from_trace(
    trace: list[Step], n_states: int, n_actions: int, gamma: float
) -> tuple[np.ndarray, np.ndarray]:
    """Plan as if the estimated model were the truth. Returns its optimal (U, policy)."""
    # BEGIN SOLUTION
    P, R = estimate_model(trace, n_states, n_actions)
    ends = [s_next for *_, s_next, terminated in trace if terminated]
    return value_iteration(MDP(P, R, gamma, np.isin(np.arange(n_states), ends)))
    # END SOLUTION


# BEGIN SOLUTION
def lookahead(mdp: MDP, U: np.ndarray) -> np.ndarray:
    return np.einsum("sat,sat->sa", mdp.P, mdp.R + mdp.gamma * U)


def _greedy(mdp: MDP, U: np.ndarray) -> np.ndarray:
    return lookahead(mdp, U).argmax(axis=1)


def _is_moving(U: np.ndarray, previous: np.ndarray, tol: float) -> bool:
    return bool(np.abs(U - previous).max() >= tol)


def _tally(trace: list[Step], n_states: int, n_actions: int) -> tuple[np.ndarray, np.ndarray]:
    """For each (s, a, s′), how often it happened and what it paid in all."""
    counts, paid = np.zeros((2, n_states, n_actions, n_states))
    for s, a, r, s_next, _ in trace:
        counts[s, a, s_next] += 1
        paid[s, a, s_next] += r
    return counts, paid


def _shares(counts: np.ndarray) -> np.ndarray:
    tries = counts.sum(axis=2, keepdims=True)
    staying = np.eye(len(counts))[:, None]
    return np.where(tries > 0, counts / np.maximum(tries, 1), staying)


# END SOLUTION
