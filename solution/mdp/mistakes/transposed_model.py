"""Your code seems to swap s and s′ when it reads the model.

The lecture writes the next state first, but the arrays are indexed from, by, to: [s, a, s′].

Look at the order of your indices, or at a transpose.
"""

import numpy as np

CHANGES = {
    "P": [("action_values", "(mdp.P", "(mdp.P.T")],
    "P and R": [
        ("action_values", "(mdp.P", "(mdp.P.T"),
        ("action_values", "mdp.R", "mdp.R.T"),
    ],
    "P beside U": [
        ("action_values", ".sum(axis=2)", ".sum(axis=2) + mdp.gamma * (mdp.P.T - mdp.P) @ U")
    ],
    "the policy's matrix": [
        ("action_values", "(mdp.P", "(mdp.P.T"),
        ("action_values", "mdp.R", "mdp.R.T"),
        ("policy_value", "U = np.zeros(mdp.n_states)", "return _solved_transposed(mdp, policy)"),
    ],
}

_MAX_SWEEPS = 4000  # its utilities often grow without end, so give up sooner


def _solved_transposed(mdp, policy):
    chosen = np.arange(mdp.n_states), policy
    rewards = (mdp.P * mdp.R).sum(axis=2)[chosen]
    return np.linalg.solve(np.eye(mdp.n_states) - mdp.gamma * mdp.P[chosen].T, rewards)
