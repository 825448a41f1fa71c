"""Your P seems to divide by all the visits to s, whichever action was taken.

P(s′|s,a) takes the action as given, so each P[s, a] sums to 1 on its own.

Look at the count that you divide by.
"""

CHANGES = [("_shares", "np.maximum(tries, 1)", "tries.sum(axis=1, keepdims=True).clip(1)")]
