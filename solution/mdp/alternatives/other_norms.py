"""Stops by the L1 or the L2 norm, and at tol itself."""

import numpy as np

FORMS = ("L1", "L2")
FORM = FORMS[0]


def _has_settled(U, previous, tol):
    return np.linalg.norm(U - previous, int(FORM[1])) <= tol
