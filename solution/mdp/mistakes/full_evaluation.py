"""Your loop seems to evaluate each policy fully before improving it.

That is valid policy iteration, but not the one asked for: the lecture makes a single sweep an
iteration, and carries U over to the next.

Look at what you call for the evaluation step.
"""

import numpy as np

CHANGES = [("_iterate", "evaluation_sweep(mdp, policy, U)", "_solved(mdp, policy)")]


def _solved(mdp, policy):
    chosen = np.arange(mdp.n_states), policy
    rewards = (mdp.P * mdp.R).sum(axis=2)[chosen]
    return np.linalg.solve(np.eye(mdp.n_states) - mdp.gamma * mdp.P[chosen], rewards)
