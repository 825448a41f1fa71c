"""Triple loops over numpy scalars, which is as slow as a right answer usually gets."""

import numpy as np


def _lookahead(mdp, s, a, U):
    total = 0.0
    for t in range(mdp.n_states):
        total += mdp.P[s, a, t] * (mdp.R[s, a, t] + mdp.gamma * U[t])
    return total


def evaluation_sweep(mdp, policy, U):
    return np.array([_lookahead(mdp, s, policy[s], U) for s in range(mdp.n_states)])


def action_values(mdp, U):
    actions = range(mdp.n_actions)
    return np.array([[_lookahead(mdp, s, a, U) for a in actions] for s in range(mdp.n_states)])
