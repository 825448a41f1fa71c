"""Your code seems to measure the change in U with its sign.

A fall is a change too, but with its sign it looks smaller than any tolerance, and the loop stops
too soon.

Look at the difference in your stopping test.
"""

import numpy as np
from policy_iteration import evaluation_sweep

FORMS = ("largest rise", "largest fall", "total rise", "total fall", "size of largest rise")
FORM = FORMS[0]


def _change(U, previous):
    change = previous - U if "fall" in FORM else U - previous
    measure = change.sum() if "total" in FORM else change.max()
    return abs(measure) if "size" in FORM else measure


def _has_settled(U, previous, tol):
    return _change(U, previous) < tol


def policy_value(mdp, policy):
    U = np.zeros(mdp.n_states)
    while True:
        U, previous = evaluation_sweep(mdp, policy, U), U
        if _has_settled(U, previous, 1e-10):
            return U
