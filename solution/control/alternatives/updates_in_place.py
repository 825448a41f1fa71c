"""Overwrites its arguments, and finds the average as a blend of the mean and the max."""

from linear import _error


def expected_sarsa_update(Q, s, a, r, s_next, terminated, alpha, gamma, epsilon):
    future = epsilon * Q[s_next].mean() + (1 - epsilon) * Q[s_next].max()
    Q[s, a] = (1 - alpha) * Q[s, a] + alpha * (r + gamma * future * (1 - terminated))
    return Q[s, a]


def linear_update(w, features, s, a, r, s_next, terminated, alpha, gamma):
    w += features[s, a] * alpha * _error(w, features, s, a, r, s_next, terminated, gamma)
    return w
