"""Your loop seems to stop as soon as the policy does not change. The lecture does suggest that, so
it is an easy step to take.

With one sweep an iteration, though, U is still far from settled then, and a later sweep can change
the policy again. Our rule also waits until U changes by less than tol.

Look at your stopping test: it needs both conditions.
"""

CHANGES = [("policy_iteration", "and _has_settled(U, previous_U, tol)", "")]
