"""Your R seems to divide each outcome's rewards by all the tries of that action.

That weighs the reward by its probability, which the backup will do again.

Look at the count that you divide by: it is that of (s, a, s′).
"""

from planning import _shares, _tally


def estimate_model(trace, n_states, n_actions):
    counts, paid = _tally(trace, n_states, n_actions)
    return _shares(counts), paid / counts.sum(axis=2, keepdims=True).clip(1)
