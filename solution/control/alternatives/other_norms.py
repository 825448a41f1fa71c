"""Stops by the L1 or the L2 norm, and with <=."""

import numpy as np

FORMS = ("L1", "L2")
FORM = FORMS[0]


def _is_moving(U, previous, tol):
    return np.linalg.norm(U - previous, int(FORM[1])) > tol
