"""Your R seems to hold the total of the rewards, and not their mean.

A step does not pay more for having been seen more often.

Look for a missing division by the count.
"""

from planning import _shares, _tally


def estimate_model(trace, n_states, n_actions):
    counts, paid = _tally(trace, n_states, n_actions)
    return _shares(counts), paid
