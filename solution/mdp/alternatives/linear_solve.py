"""Solves the Bellman equations, with parameters renamed."""

import numpy as np


def policy_value(model, pi):
    chosen = np.arange(model.n_states), pi
    rewards = np.einsum("st,st->s", model.P[chosen], model.R[chosen])
    return np.linalg.solve(np.eye(model.n_states) - model.gamma * model.P[chosen], rewards)
