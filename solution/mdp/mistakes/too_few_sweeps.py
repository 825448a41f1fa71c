"""Your code seems to make a fixed number of sweeps.

The error shrinks only by a factor γ a sweep, so no fixed number is enough for every γ.

Look at your loop's condition: it should depend on how much U still changes.
"""

CONSTANTS = (100,)
CHANGES = [
    ("policy_value", "for _ in", "for sweep in"),
    ("policy_value", "np.abs(U - previous).max() < 1e-10", "sweep + 1 == CONSTANT"),
]
