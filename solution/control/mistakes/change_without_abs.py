"""Your stopping test seems to miss a U that is falling.

A drop of 5 is a change of 5, and not one of −5 that is below any `tol`.

Look for a missing absolute value, or for one taken after the max.
"""

FORMS = ("none", "after the max")
FORM = FORMS[0]


def _is_moving(U, previous, tol):
    change = (U - previous).max()
    return tol == 0 or (change if FORM == "none" else abs(change)) >= tol
