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
    # BEGIN SOLUTION
    probabilities = np.full(len(values), epsilon / len(values))
    probabilities[values.argmax()] += 1 - epsilon
    return probabilities
    # END SOLUTION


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
    # BEGIN SOLUTION
    return _toward(Q[s, a], r, Q[s_next, a_next], terminated, alpha, gamma)
    # END SOLUTION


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
    # BEGIN SOLUTION
    expected = action_probabilities(Q[s_next], epsilon) @ Q[s_next]
    return _toward(Q[s, a], r, expected, terminated, alpha, gamma)
    # END SOLUTION


def sarsa(
    env: Any, steps: int, gamma: float, epsilon: float, alpha: float, rng: np.random.Generator
) -> np.ndarray:
    """Run SARSA from Q = 0, for exactly `steps` calls of env.step. Returns Q, shape (S, A).

    After each step, choose a′ ε-greedily at s′ and update Q(s,a) with it. Then take that very a′.

    When an episode ends, either way, reset and choose afresh. A truncated step, like the last
    step of all, is still learned from with an a′ chosen at s′, although that a′ is never taken.
    """
    # BEGIN SOLUTION
    Q = _zeros(env)
    s, _ = env.reset()
    a = choose_action(Q, s, epsilon, rng)
    for _ in range(steps):
        s_next, r, terminated, truncated, _ = env.step(a)
        a_next = choose_action(Q, s_next, epsilon, rng)
        Q[s, a] = sarsa_update(Q, s, a, r, s_next, a_next, terminated, alpha, gamma)
        s, a = s_next, a_next
        if terminated or truncated:
            s, _ = env.reset()
            a = choose_action(Q, s, epsilon, rng)
    return Q
    # END SOLUTION


def expected_sarsa(
    env: Any, steps: int, gamma: float, epsilon: float, alpha: float, rng: np.random.Generator
) -> np.ndarray:
    """Run Expected SARSA from Q = 0, for exactly `steps` calls of env.step. Returns Q, (S, A).

    Act ε-greedily, update once a step, and reset when an episode ends, either way.
    """
    # BEGIN SOLUTION
    Q = _zeros(env)
    s, _ = env.reset()
    for _ in range(steps):
        a = choose_action(Q, s, epsilon, rng)
        s_next, r, terminated, truncated, _ = env.step(a)
        Q[s, a] = expected_sarsa_update(Q, s, a, r, s_next, terminated, alpha, gamma, epsilon)
        s = env.reset()[0] if terminated or truncated else s_next
    return Q
    # END SOLUTION


# BEGIN SOLUTION
def choose_action(Q: np.ndarray, s: int, epsilon: float, rng: np.random.Generator) -> int:
    """As a draw from action_probabilities, but several times faster."""
    return int(rng.integers(len(Q[s])) if rng.random() < epsilon else Q[s].argmax())


def _zeros(env: Any) -> np.ndarray:
    return np.zeros((env.observation_space.n, env.action_space.n))


def _toward(
    old: float, r: float, next_value: float, terminated: bool, alpha: float, gamma: float
) -> float:
    target = r if terminated else r + gamma * next_value
    return float(old + alpha * (target - old))


# END SOLUTION
