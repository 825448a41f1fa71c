"""The cliff walk: which learner does best, and at what?

Write average_return. Once your three learners pass too, run this file to compare them.
"""

from __future__ import annotations

from typing import Any

import numpy as np

# BEGIN SOLUTION
from sarsa import choose_action

# END SOLUTION


def average_return(
    env: Any, Q: np.ndarray, epsilon: float, episodes: int, rng: np.random.Generator
) -> float:
    """Play exactly `episodes` episodes, ε-greedily for Q. Returns their mean return, one number.

    An episode's return is the plain sum of its rewards, with no discount. It ends when a step is
    terminated or truncated. Nothing is learned: Q stays as it is.
    """
    # BEGIN SOLUTION
    return float(np.mean([sum(_play(env, Q, epsilon, rng)) for _ in range(episodes)]))
    # END SOLUTION


# BEGIN SOLUTION
def _play(env: Any, Q: np.ndarray, epsilon: float, rng: np.random.Generator) -> list[float]:
    """The rewards of one episode."""
    s, _ = env.reset()
    rewards, terminated, truncated = [], False, False
    while not (terminated or truncated):
        s, r, terminated, truncated, _ = env.step(choose_action(Q, s, epsilon, rng))
        rewards.append(r)
    return rewards


# END SOLUTION


def compare(epsilon: float = 0.1, alpha: float = 0.1, steps: int = 40_000, seed: int = 0) -> None:
    """Train each learner on the cliff, and print its route and its returns. This one is given."""
    from autograder.rl.grids import draw_route, grid_mdp, start_of
    from autograder.rl.worlds import SimulatedWorld

    layout = ["............", "............", "............", "SCCCCCCCCCCG"]
    cliff = grid_mdp(layout, gamma=1, slip=0, living=-1, exits={"G": -1}, fall=-100)
    rng = np.random.default_rng(seed)

    def world() -> SimulatedWorld:
        return SimulatedWorld(cliff, [start_of(layout)], 200, 10**9, seed)

    def q_learning(env: SimulatedWorld, *settings: Any) -> np.ndarray:
        """With a feature of its own for each (s, a), w is the table of ordinary Q-learning."""
        S, A = cliff.n_states, cliff.n_actions
        features = np.eye(S * A).reshape(S, A, S * A)
        return features @ linear_q_learning(env, features, *settings)

    learners = {"Q-learning": q_learning, "SARSA": sarsa, "Expected SARSA": expected_sarsa}
    for name, learn in learners.items():
        Q = np.asarray(learn(world(), steps, 1.0, epsilon, alpha, rng))
        greedy, exploring = (average_return(world(), Q, e, 1000, rng) for e in (0.0, epsilon))
        print(f"{name}: {greedy:.1f} when greedy, {exploring:.1f} with epsilon {epsilon:g}")
        print(draw_route(cliff, Q.argmax(axis=1)), end="\n\n")


if __name__ == "__main__":
    from linear import linear_q_learning
    from sarsa import expected_sarsa, sarsa

    compare()
