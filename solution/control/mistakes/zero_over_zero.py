"""Your model seems to divide by a count of 0, which gives NaN.

Most (s, a, s′) never occur in a trace, and some (s, a) do not either. One NaN in the model spreads
to every utility, even where its probability is 0.

Look at each division, and at what the docstring asks for where there is no data.
"""

from planning import _shares, _tally


def estimate_model(trace, n_states, n_actions):
    counts, paid = _tally(trace, n_states, n_actions)
    return _shares(counts), paid / counts
