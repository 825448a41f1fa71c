"""On-policy learning: SARSA and Expected SARSA.

Q has shape (S, A). Here Q[s, a] estimates the value of taking a in s and then going on
ε-greedily, exploring steps included. The learning rate α is a constant.

    S, A = env.observation_space.n, env.action_space.n
    s, info = env.reset()
    s_next, r, terminated, truncated, info = env.step(a)
"""

from __future__ import annotations

from typing import Any

import numpy as np


def action_probabilities(values: np.ndarray, epsilon: float) -> np.ndarray:
    """The ε-greedy policy π(a|s), from one state's action values. Both have shape (A,).

    Every action has ε / A, and the best one has the remaining 1 − ε on top of that.
    If several are best, divide that 1 − ε among them in any way you like.
    """
    raise NotImplementedError  # your code replaces this line


def sarsa_update(
    Q: np.ndarray,
    s: int,
    a: int,
    r: float,
    s_next: int,
    a_next: int,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> float:
    """Learn from one step and the action after it. Returns the new Q[s, a], one number.

        Q(s,a) + α (r + γ Q(s′,a′) − Q(s,a))

    If the step terminated, leave out the term with γ.
    """
    raise NotImplementedError  # your code replaces this line


def expected_sarsa_update(
    Q: np.ndarray,
    s: int,
    a: int,
    r: float,
    s_next: int,
    terminated: bool,
    alpha: float,
    gamma: float,
    epsilon: float,
) -> float:
    """Learn from one step, averaging over the next action. Returns the new Q[s, a], one number.

        Q(s,a) + α (r + γ Σ_a′ π(a′|s′) Q(s′,a′) − Q(s,a))

    π is ε-greedy for the given Q. If the step terminated, leave out the term with γ.
    """
    raise NotImplementedError  # your code replaces this line


def sarsa(
    env: Any, steps: int, gamma: float, epsilon: float, alpha: float, rng: np.random.Generator
) -> np.ndarray:
    """Run SARSA from Q = 0, for exactly `steps` calls of env.step. Returns Q, shape (S, A).

    After each step, choose a′ ε-greedily at s′ and update Q(s,a) with it. Then take that very a′.

    When an episode ends, either way, reset and choose afresh. A truncated step, like the last
    step of all, is still learned from with an a′ chosen at s′, although that a′ is never taken.
    """
    raise NotImplementedError  # your code replaces this line


def expected_sarsa(
    env: Any, steps: int, gamma: float, epsilon: float, alpha: float, rng: np.random.Generator
) -> np.ndarray:
    """Run Expected SARSA from Q = 0, for exactly `steps` calls of env.step. Returns Q, (S, A).

    Act ε-greedily, update once a step, and reset when an episode ends, either way.
    """
    raise NotImplementedError  # your code replaces this line
