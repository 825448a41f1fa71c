"""Your loop seems to learn from a truncated step as if the episode had really ended there.

The clock ran out, but the agent could have gone on. Reset the world, yet keep the γ term.

Look for a `done` that joins the two flags and then reaches the update.
"""

from linear import linear_q_learning as right_linear_q_learning
from sarsa import expected_sarsa as right_expected_sarsa
from sarsa import sarsa as right_sarsa


def _blurred(env):
    def step(a, step=env.step):
        *outcome, terminated, truncated, info = step(a)
        return *outcome, terminated or truncated, False, info

    env.step = step
    return env


def sarsa(env, *settings):
    return right_sarsa(_blurred(env), *settings)


def expected_sarsa(env, *settings):
    return right_expected_sarsa(_blurred(env), *settings)


def linear_q_learning(env, *settings):
    return right_linear_q_learning(_blurred(env), *settings)
