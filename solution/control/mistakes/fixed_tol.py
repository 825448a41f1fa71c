"""Your loop seems to run on until U has fully settled, whatever `tol` it is given.

A caller who passes a loose `tol` wants a rough answer soon.

Look at the number in your stopping test.
"""

CHANGES = [("_is_moving", ">= tol", ">= 1e-8")]
