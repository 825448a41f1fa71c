"""Your code seems to store values in an array of integers, which cuts off their fractions.

Utilities and Q-values are real numbers.

Look at how you make the array: one made from whole numbers, or like the policy, holds only
integers.
"""

import numpy as np

FORMS = ("cut once", "cut at each term")
FORM = FORMS[0]


def action_values(mdp, U):
    terms = mdp.P * (mdp.R + mdp.gamma * U)
    if FORM == "cut once":
        return terms.sum(axis=2).astype(int)
    total = np.zeros(terms.shape[:2], dtype=int)
    for term in terms.transpose(2, 0, 1):
        total = (total + term).astype(int)
    return total


def utilities_and_policy(Q):
    return Q.max(axis=1).astype(int), Q.argmax(axis=1)


def _start(n_states, n_actions):
    return np.zeros((2, n_states, n_actions), dtype=int)
