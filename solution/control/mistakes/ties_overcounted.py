"""Your probabilities seem to give each of several best actions the whole 1 − ε.

They then sum to more than 1. Ties are common, since every Q starts as zeros.

Look at what happens when two values are equal: divide the 1 − ε, or give it to just one.
"""

CHANGES = [("action_probabilities", "values.argmax()", "values == values.max()")]
