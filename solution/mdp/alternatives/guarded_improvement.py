"""A tiny guard on strictly better."""

import numpy as np
from policy_iteration import action_values


def improve_policy(mdp, policy, U):
    values = action_values(mdp, U)
    current = values[np.arange(mdp.n_states), policy]
    return np.where(values.max(axis=1) > current + 1e-9, values.argmax(axis=1), policy)
