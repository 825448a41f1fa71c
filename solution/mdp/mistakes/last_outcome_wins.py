"""Your code seems to keep only the last term of the sum over next states.

Every next state adds its share to the expectation.

Look inside the loop over s′ for an assignment that should accumulate, or a total that is set back
to 0.
"""

import numpy as np

FORMS = ("last state", "last possible")
FORM = FORMS[0]


def action_values(mdp, U):
    s, a = np.indices(mdp.P.shape[:2])
    t = -1 if FORM == "last state" else -1 - (mdp.P[:, :, ::-1] > 0).argmax(axis=2)
    return mdp.P[s, a, t] * (mdp.R[s, a, t] + mdp.gamma * U[t])
