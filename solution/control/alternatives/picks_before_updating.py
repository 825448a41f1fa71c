"""Expected SARSA and linear Q-learning choose the next action first, as SARSA does."""

import numpy as np
from linear import linear_update
from sarsa import _zeros, choose_action, expected_sarsa_update


def _steps(env, count, choose):
    action = choose(state := env.reset()[0])
    for _ in range(count):
        landing, reward, terminated, truncated, _ = env.step(action)
        step = state, action, reward, landing, terminated
        action = choose(state := env.reset()[0] if terminated or truncated else landing)
        yield step


def expected_sarsa(env, steps, gamma, epsilon, alpha, rng):
    Q = _zeros(env)
    for step in _steps(env, steps, lambda s: choose_action(Q, s, epsilon, rng)):
        Q[step[:2]] = expected_sarsa_update(Q, *step, alpha, gamma, epsilon)
    return Q


def linear_q_learning(env, features, steps, gamma, epsilon, alpha, rng):
    w = np.zeros(features.shape[-1])
    for step in _steps(env, steps, lambda s: choose_action(features @ w, s, epsilon, rng)):
        w[:] = linear_update(w, features, *step, alpha, gamma)
    return w
