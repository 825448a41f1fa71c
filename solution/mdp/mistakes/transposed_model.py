"""Your code seems to swap s and s′ when it reads the model.

The lecture writes the next state first, but the arrays are indexed from, by, to: [s, a, s′].

Look at the order of your indices, or at a transpose.
"""

import numpy as np
from policy_iteration import policy_value as right_policy_value

FORMS = ("P", "P and R", "P beside U", "the policy's matrix")
FORM = FORMS[0]

_MAX_SWEEPS = 4000  # its utilities often grow without end, so give up sooner


def action_values(mdp, U):
    if FORM == "P beside U":
        return (mdp.P * mdp.R).sum(axis=2) + mdp.gamma * mdp.P.T @ U
    return (mdp.P.T * ((mdp.R if FORM == "P" else mdp.R.T) + mdp.gamma * U)).sum(axis=2)


def policy_value(mdp, policy):
    if FORM != "the policy's matrix":
        return right_policy_value(mdp, policy)
    chosen = np.arange(mdp.n_states), policy
    rewards = (mdp.P * mdp.R).sum(axis=2)[chosen]
    return np.linalg.solve(np.eye(mdp.n_states) - mdp.gamma * mdp.P[chosen].T, rewards)
