"""Your ε seems to be spread over the other actions only.

An exploring step draws from all A actions, so the best one has 1 − ε + ε / A.

Look at what you divide ε by, and at whether the best action gets its part.
"""

CHANGES = [
    ("action_probabilities", "/ len(values)", "/ (len(values) - 1)"),
    ("action_probabilities", "+=", "="),
]
