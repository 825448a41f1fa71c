"""Your stopping test seems to miss a U that is falling.

A drop of 5 is a change of 5, and not one of −5 that is below any `tol`.

Look for a missing absolute value, or for one taken after the max.
"""

CHANGES = {
    "none": [("_is_moving", "np.abs(U - previous).max()", "tol == 0 or (U - previous).max()")],
    "after the max": [
        ("_is_moving", "np.abs(U - previous).max()", "tol == 0 or abs((U - previous).max())")
    ],
}
