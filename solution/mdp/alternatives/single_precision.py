"""Works in float32 throughout."""

import numpy as np


def action_values(mdp, U):
    P, R, U = (np.asarray(table, np.float32) for table in (mdp.P, mdp.R, U))
    return (P * (R + np.float32(mdp.gamma) * U)).sum(axis=2)


def learning_rate(n, c):
    return np.float32(c / (c + n))


def _start(n_states, n_actions):
    return np.zeros((2, n_states, n_actions), np.float32)
