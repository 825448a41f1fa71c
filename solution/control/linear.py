"""Q-learning with linear features, for when a table would be too large to fill.

`features` has shape (S, A, D): features[s, a] is the vector φ(s,a). The weights w have shape
(D,), and stand for the values Q(s,a) = w · φ(s,a).
"""

from __future__ import annotations

from typing import Any

import numpy as np

# BEGIN SOLUTION
from sarsa import choose_action

# END SOLUTION


def linear_update(
    w: np.ndarray,
    features: np.ndarray,
    s: int,
    a: int,
    r: float,
    s_next: int,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> np.ndarray:
    """Learn from one step. Returns the new weights, shape (D,).

        δ = r + γ max_a′ Q(s′,a′) − Q(s,a)
        w_new = w + α δ φ(s,a)

    There is one δ, from the given w. If the step terminated, leave out the term with γ.
    """
    # BEGIN SOLUTION
    return w + alpha * _error(w, features, s, a, r, s_next, terminated, gamma) * features[s, a]
    # END SOLUTION


def linear_q_learning(
    env: Any,
    features: np.ndarray,
    steps: int,
    gamma: float,
    epsilon: float,
    alpha: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Run Q-learning from w = 0, for exactly `steps` calls of env.step. Returns w, shape (D,).

    Act ε-greedily for the values that w stands for, update once a step, and reset when an
    episode ends, either way.
    """
    # BEGIN SOLUTION
    w = np.zeros(features.shape[2])
    s, _ = env.reset()
    for _ in range(steps):
        a = choose_action(features @ w, s, epsilon, rng)
        s_next, r, terminated, truncated, _ = env.step(a)
        w = linear_update(w, features, s, a, r, s_next, terminated, alpha, gamma)
        s = env.reset()[0] if terminated or truncated else s_next
    return w
    # END SOLUTION


# BEGIN SOLUTION
def _error(w, features, s, a, r, s_next, terminated, gamma) -> float:
    target = r if terminated else r + gamma * (features[s_next] @ w).max()
    return target - features[s, a] @ w


# END SOLUTION
