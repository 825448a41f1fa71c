"""Your model seems to divide by a count of 0, which gives NaN.

Most (s, a, s′) never occur in a trace, and some (s, a) do not either. One NaN in the model spreads
to every utility, even where its probability is 0.

Look at each division, and at what the docstring asks for where there is no data.
"""

CHANGES = [("estimate_model", "np.maximum(counts, 1)", "counts")]
