"""Your sweeps seem to be right, but to stop before U has converged.

When a sweep moves U by δ, all the later ones can still add δ γ / (1 − γ): for γ = 0.99, about
100 δ. So the threshold must be far below the accuracy that you want.

Look at the threshold in your stopping test. 1e-8 is small enough.
"""

CONSTANTS = (1e-2,)
CHANGES = [("policy_value", "< 1e-10", "< CONSTANT")]
