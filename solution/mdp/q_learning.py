"""Learning: Q-learning, for when P and R are not known.

Q has shape (S, A). Q[s, a] estimates the value of taking action a in state s, and of acting as
well as possible from then on. No function keeps anything from one call to the next.
"""

from __future__ import annotations

from typing import Any

import numpy as np

Step = tuple[int, int, float, int, bool]  # s, a, r, s_next, terminated


def utilities_and_policy(Q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Read U and a policy off Q. Returns (U, policy), each of shape (S,).

    U(s) = max_a Q(s,a)        Π(s) = argmax_a Q(s,a), any best action
    """
    # BEGIN SOLUTION
    return Q.max(axis=1), Q.argmax(axis=1)
    # END SOLUTION


def learning_rate(n: int, c: float) -> float:
    """The learning rate for the n-th visit to a state and action. The first visit has n = 1.

    α = c / (c + n)
    """
    # BEGIN SOLUTION
    return c / (c + n)
    # END SOLUTION


def q_update(
    Q: np.ndarray,
    s: int,
    a: int,
    r: float,
    s_next: int,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> float:
    """Learn from one step. Returns the new value of Q[s, a]: one number, not the table.

        Q(s,a) + α (r + γ max_a′ Q(s′,a′) − Q(s,a))

    Nothing follows a terminated step, so the term with γ is then 0.
    """
    # BEGIN SOLUTION
    future = 0.0 if terminated else Q[s_next].max()
    return float(Q[s, a] + alpha * (r + gamma * future - Q[s, a]))
    # END SOLUTION


def epsilon_greedy(Q: np.ndarray, s: int, epsilon: float, rng: np.random.Generator) -> int:
    """Choose an action in state s. Returns one action.

    With probability ε, draw it evenly from all A actions, the best ones included.
    Otherwise take argmax_a Q(s,a), any best action.
    """
    # BEGIN SOLUTION
    if rng.random() < epsilon:
        return int(rng.integers(Q.shape[1]))
    return int(Q[s].argmax())
    # END SOLUTION


def learn_from_trace(
    trace: list[Step], n_states: int, n_actions: int, gamma: float, c: float
) -> np.ndarray:
    """Passive learning from recorded steps. Returns Q, shape (n_states, n_actions).

    Start from zeros. Update Q(s,a) for each (s, a, r, s_next, terminated) in order, with
    α = c / (c + n), where n counts the visits to that (s,a), this one included.
    """
    # BEGIN SOLUTION
    Q, visits = _start(n_states, n_actions)
    for step in trace:
        _learn(Q, visits, step, gamma, c)
    return Q
    # END SOLUTION


def q_learning(
    env: Any, steps: int, gamma: float, epsilon: float, c: float, rng: np.random.Generator
) -> np.ndarray:
    """Active learning in a Gymnasium environment. Returns Q, shape (S, A).

        S, A = env.observation_space.n, env.action_space.n
        s, info = env.reset()
        s_next, r, terminated, truncated, info = env.step(a)

    Start from zeros, and call env.step exactly `steps` times. Choose each action ε-greedily,
    and learn from each step as from a trace. Reset whenever an episode ends, either way.
    A truncated step still has a future; only a terminated one has none.
    """
    # BEGIN SOLUTION
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s, _ = env.reset()
    for _ in range(steps):
        a = epsilon_greedy(Q, s, epsilon, rng)
        s_next, r, terminated, truncated, _ = env.step(a)
        _learn(Q, visits, (s, a, r, s_next, terminated), gamma, c)
        s = env.reset()[0] if terminated or truncated else s_next
    return Q
    # END SOLUTION


# BEGIN SOLUTION
def _start(n_states: int, n_actions: int) -> tuple[np.ndarray, np.ndarray]:
    """Q, and the number of visits to each state and action."""
    return np.zeros((n_states, n_actions)), np.zeros((n_states, n_actions), dtype=int)


def _learn(Q: np.ndarray, visits: np.ndarray, step: Step, gamma: float, c: float) -> None:
    s, a, r, s_next, terminated = step
    visits[s, a] += 1
    Q[s, a] = q_update(Q, s, a, r, s_next, terminated, learning_rate(visits[s, a], c), gamma)


# END SOLUTION
