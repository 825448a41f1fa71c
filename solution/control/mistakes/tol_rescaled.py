"""Your loop seems to stop at tol × (1 − γ) / γ, as some textbooks do.

That bounds the distance to the optimal U. Here `tol` bounds the change from one sweep to the next.

Compare the change with `tol` itself.
"""

from planning import value_iteration as right_value_iteration


def value_iteration(mdp, tol=1e-8, max_iterations=10_000):
    return right_value_iteration(mdp, tol * (1 - mdp.gamma) / mdp.gamma, max_iterations)
