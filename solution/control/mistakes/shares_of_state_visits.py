"""Your P seems to divide by all the visits to s, whichever action was taken.

P(s′|s,a) takes the action as given, so each P[s, a] sums to 1 on its own.

Look at the count that you divide by.
"""

from planning import _shares as right_shares


def _shares(counts):
    tries = counts.sum(axis=2, keepdims=True)
    return right_shares(counts) * (tries / tries.sum(axis=1, keepdims=True).clip(1) + (tries == 0))
