# ruff: noqa: B007, SIM108
import numpy as np


def utilities_and_policy(Q):
    U, policy = [], []
    for row in Q:
        U.append(max(row))
        policy.append(np.argmax(row))
    return np.array(U), np.array(policy)


def learning_rate(n, c):
    return c / (c + n)


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    old = Q[s][a]
    future = max(Q[s_next])
    if terminated:
        future = 0
    sample = r + gamma * future
    return (1 - alpha) * old + alpha * sample


def epsilon_greedy(Q, s, epsilon, rng):
    roll = rng.random()
    if roll < epsilon:
        action = rng.integers(len(Q[s]))
    else:
        action = np.argmax(Q[s])
    return int(action)


def learn_from_trace(trace, n_states, n_actions, gamma, c):
    Q = np.zeros((n_states, n_actions))
    visits = {}
    for step in trace:
        s, a, r, s_next, done = step
        visits[(s, a)] = visits.get((s, a), 0) + 1
        rate = learning_rate(visits[(s, a)], c)
        Q[s][a] = q_update(Q, s, a, r, s_next, done, rate, gamma)
    return Q


def q_learning(env, steps, gamma, epsilon, c, rng):
    shape = (env.observation_space.n, env.action_space.n)
    Q = np.zeros(shape)
    counts = np.zeros(shape)
    state, _ = env.reset()
    for i in range(steps):
        action = epsilon_greedy(Q, state, epsilon, rng)
        new_state, reward, ended, cut_off, _ = env.step(action)
        counts[state][action] += 1
        rate = learning_rate(counts[state][action], c)
        Q[state][action] = q_update(Q, state, action, reward, new_state, ended, rate, gamma)
        if ended or cut_off:
            state, _ = env.reset()
        else:
            state = new_state
    return Q
