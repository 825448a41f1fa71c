"""Your code seems to use one reward for all the outcomes of an action.

Here the reward is R(s,a,s′): it differs with where the step lands.

Look at the third index that you give to R.
"""

import numpy as np

FORMS = ("first", "last", "own", "likeliest", "first possible", "largest")
FORM = FORMS[0]


def action_values(mdp, U):
    s, a = np.indices(mdp.P.shape[:2])
    landing = {
        "first": 0,
        "last": -1,
        "own": s,
        "likeliest": mdp.P.argmax(axis=2),
        "first possible": (mdp.P > 0).argmax(axis=2),
        "largest": mdp.R.argmax(axis=2),
    }[FORM]
    return mdp.R[s, a, landing] + mdp.gamma * mdp.P @ U
