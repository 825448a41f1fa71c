"""Your R seems to divide each outcome's rewards by all the tries of that action.

That weighs the reward by its probability, which the backup will do again.

Look at the count that you divide by: it is that of (s, a, s′).
"""

CHANGES = [("estimate_model", "np.maximum(counts, 1)", "counts.sum(axis=2, keepdims=True).clip(1)")]
