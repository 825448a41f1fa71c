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
    raise NotImplementedError  # your code replaces this line


def value_iteration(
    mdp: MDP, tol: float = 1e-8, max_iterations: int = 10_000
) -> tuple[np.ndarray, np.ndarray]:
    """Back U up until it settles. Returns (U, policy), each of shape (S,).

    U_0 is 0, and U_i is the backup of U_(i−1). Stop at the first i for which
    max_s |U_i(s) − U_(i−1)(s)| < tol, or at i = max_iterations.

    Return U_i, and a policy that is greedy for U_i: in each state, any action with the largest
    Σ_s′ P(s′|s,a) [R(s,a,s′) + γ U_i(s′)].
    """
    raise NotImplementedError  # your code replaces this line


def estimate_model(
    trace: list[Step], n_states: int, n_actions: int
) -> tuple[np.ndarray, np.ndarray]:
    """Estimate a model from (s, a, r, s_next, terminated) steps. Returns (P, R), each (S, A, S).

        P[s, a, s′] = the share of the steps from s by a that led to s′
        R[s, a, s′] = the mean reward of the steps from s by a to s′, or 0 if there are none

    If a was never tried in s, let it stay there: P[s, a, s] = 1, with reward 0.
    """
    raise NotImplementedError  # your code replaces this line


def plan_from_trace(
    trace: list[Step], n_states: int, n_actions: int, gamma: float
) -> tuple[np.ndarray, np.ndarray]:
    """Plan as if the estimated model were the truth. Returns its optimal (U, policy)."""
    raise NotImplementedError  # your code replaces this line
