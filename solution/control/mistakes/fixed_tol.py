"""Your loop seems to run on until U has fully settled, whatever `tol` it is given.

A caller who passes a loose `tol` wants a rough answer soon.

Look at the number in your stopping test.
"""


def _is_moving(U, previous, tol):
    return abs(U - previous).max() >= 1e-8
