"""Keeps its tables, weights and answers in float32."""

import numpy as np
from linear import linear_update as right_linear_update
from planning import bellman_backup as right_bellman_backup


def bellman_backup(mdp, U):
    return right_bellman_backup(mdp, U).astype(np.float32)


def _zeros(env):
    return np.zeros((env.observation_space.n, env.action_space.n), np.float32)


def linear_update(*arguments):
    return right_linear_update(*arguments).astype(np.float32)


def far_by_the_edge():
    return np.float32([0.8, 0, -0.3])
