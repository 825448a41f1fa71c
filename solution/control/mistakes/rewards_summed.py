"""Your R seems to hold the total of the rewards, and not their mean.

A step does not pay more for having been seen more often.

Look for a missing division by the count.
"""

CHANGES = [("estimate_model", "/ np.maximum(counts, 1)", "")]
