"""A model-written right submission."""

import numpy as np


def utilities_and_policy(Q):
    U = np.max(Q, axis=1)
    policy = np.argmax(Q, axis=1)
    return U, policy


def learning_rate(n, c):
    return c / (c + n)


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    if terminated:
        target = r
    else:
        target = r + gamma * np.max(Q[s_next])
    return Q[s, a] + alpha * (target - Q[s, a])


def epsilon_greedy(Q, s, epsilon, rng):
    n_actions = Q.shape[1]
    if rng.random() < epsilon:
        return int(rng.integers(n_actions))
    return int(np.argmax(Q[s]))


def learn_from_trace(trace, n_states, n_actions, gamma, c):
    Q = np.zeros((n_states, n_actions))
    N = np.zeros((n_states, n_actions))
    for s, a, r, s_next, terminated in trace:
        N[s, a] += 1
        alpha = learning_rate(N[s, a], c)
        Q[s, a] = q_update(Q, s, a, r, s_next, terminated, alpha, gamma)
    return Q


def q_learning(env, steps, gamma, epsilon, c, rng):
    S, A = env.observation_space.n, env.action_space.n
    Q = np.zeros((S, A))
    N = np.zeros((S, A))
    s, info = env.reset()
    for t in range(steps):
        a = epsilon_greedy(Q, s, epsilon, rng)
        s_next, r, terminated, truncated, info = env.step(a)
        N[s, a] += 1
        alpha = learning_rate(N[s, a], c)
        Q[s, a] = q_update(Q, s, a, r, s_next, terminated, alpha, gamma)
        if terminated or truncated:
            s, info = env.reset()
        else:
            s = s_next
    return Q
