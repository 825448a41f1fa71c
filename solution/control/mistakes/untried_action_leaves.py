"""Your P seems not to keep an untried action in its state.

With no data, some rule is needed. Ours is that the action stays in s, for reward 0. It also makes
a terminal state lead to itself, since nothing is ever tried there.

Look at the rows P[s, a] whose count is 0.
"""

import numpy as np

FORMS = ("nowhere", "anywhere")
FORM = FORMS[0]


def _shares(counts):
    tries = counts.sum(axis=2, keepdims=True)
    return np.where(tries, counts / tries.clip(1), 0 if FORM == "nowhere" else 1 / len(counts))
