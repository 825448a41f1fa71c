"""Your loop seems to stop at tol × (1 − γ) / γ, as some textbooks do.

That bounds the distance to the optimal U. Here `tol` bounds the change from one sweep to the next.

Compare the change with `tol` itself.
"""

CHANGES = [("value_iteration", "previous, tol)", "previous, tol * (1 - mdp.gamma) / mdp.gamma)")]
