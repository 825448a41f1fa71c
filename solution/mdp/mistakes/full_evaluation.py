"""Your loop seems to evaluate each policy fully before improving it.

That is valid policy iteration, but not the one asked for: the lecture makes a single sweep an
iteration, and carries U over to the next.

Look at what you call for the evaluation step.
"""

import numpy as np
from policy_iteration import improve_policy


def _iterate(mdp, policy, U):
    chosen = np.arange(mdp.n_states), policy
    rewards = (mdp.P * mdp.R).sum(axis=2)[chosen]
    U = np.linalg.solve(np.eye(mdp.n_states) - mdp.gamma * mdp.P[chosen], rewards)
    return U, improve_policy(mdp, policy, U)
