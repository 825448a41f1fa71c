"""Your code seems to follow only the most probable outcome of an action.

The lecture takes the expectation over every next state. A rare outcome with a large reward can
decide which action is best.

Look for where you pick one next state instead of summing over all.
"""

import numpy as np

FORMS = ("as certain", "weighted")
FORM = FORMS[0]


def action_values(mdp, U):
    s, a = np.indices(mdp.P.shape[:2])
    t = mdp.P.argmax(axis=2)
    return (mdp.P[s, a, t] if FORM == "weighted" else 1) * (mdp.R[s, a, t] + mdp.gamma * U[t])
