"""Planning: policy iteration in a known Markov decision process.

An `mdp` has S = mdp.n_states states and A = mdp.n_actions actions, numbered from 0, and:

    mdp.P[s, a, s_next]   the probability P(s′|s,a), shape (S, A, S)
    mdp.R[s, a, s_next]   the reward R(s,a,s′), shape (S, A, S)
    mdp.gamma             the discount γ
    mdp.terminal[s]       whether s is terminal; it then leads to itself with reward 0

A policy holds an action for each state, and U a utility for each. Both have shape (S,).
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from autograder.rl.mdp import MDP


def evaluation_sweep(mdp: MDP, policy: np.ndarray, U: np.ndarray) -> np.ndarray:
    """One sweep of policy evaluation. Returns the next U, shape (S,).

        U_next(s) = Σ_s′ P(s′|s,Π(s)) [R(s,Π(s),s′) + γ U(s′)]

    Every entry is computed from the given U, never from this sweep's new values.
    """
    raise NotImplementedError  # your code replaces this line


def policy_value(mdp: MDP, policy: np.ndarray) -> np.ndarray:
    """The value of following `policy` for ever. Returns U^Π, shape (S,).

        U^Π(s) = Σ_s′ P(s′|s,Π(s)) [R(s,Π(s),s′) + γ U^Π(s′)]

    Solve the S linear equations, or sweep until no entry of U moves by as much as 1e-8.
    Each entry must be within 1e-4 × max(1, |U^Π(s)|). A looser stop can leave U much further off.
    """
    raise NotImplementedError  # your code replaces this line


def action_values(mdp: MDP, U: np.ndarray) -> np.ndarray:
    """The one-step lookahead for every state and action. Returns shape (S, A).

    lookahead(s,a) = Σ_s′ P(s′|s,a) [R(s,a,s′) + γ U(s′)]
    """
    raise NotImplementedError  # your code replaces this line


def improve_policy(mdp: MDP, policy: np.ndarray, U: np.ndarray) -> np.ndarray:
    """The greedy policy for U. Returns an action for each state, shape (S,).

        Π_next(s) = argmax_a lookahead(s,a)

    A state keeps Π(s) unless another action is strictly better. Any best one may then be taken.
    """
    raise NotImplementedError  # your code replaces this line


def policy_iteration(
    mdp: MDP, policy: np.ndarray | None = None, tol: float = 1e-8, max_iterations: int = 10_000
) -> tuple[np.ndarray, np.ndarray]:
    """Policy iteration with one sweep an iteration. Returns (U, policy), each of shape (S,).

    Π_0 is `policy`, or a random policy if that is None. U_0 is 0. For i = 1, 2, ...

        U_i = one evaluation sweep, from Π_(i−1) and U_(i−1)
        Π_i = the improvement of Π_(i−1), from U_i

    Return (U_i, Π_i) once Π_i = Π_(i−1) and max_s |U_i(s) − U_(i−1)(s)| < tol,
    or when i reaches `max_iterations`.
    """
    raise NotImplementedError  # your code replaces this line
