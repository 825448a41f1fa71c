"""Breaks ties towards the last action."""

import numpy as np
from policy_iteration import action_values


def _best(values):
    return np.flatnonzero(values == values.max())[-1]


def improve_policy(mdp, policy, U):
    pairs = zip(action_values(mdp, U), policy, strict=True)
    return np.array([_best(row) if row.max() > row[a] else a for row, a in pairs])


def utilities_and_policy(Q):
    return Q.max(axis=1), [_best(row) for row in Q]


def epsilon_greedy(Q, s, epsilon, rng):
    return rng.integers(Q.shape[1]) if rng.random() < epsilon else _best(Q[s])
