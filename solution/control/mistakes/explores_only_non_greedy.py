"""Your ε seems to be spread over the other actions only.

An exploring step draws from all A actions, so the best one has 1 − ε + ε / A.

Look at what you divide ε by, and at whether the best action gets its part.
"""

import numpy as np


def action_probabilities(values, epsilon):
    is_best = np.arange(len(values)) == values.argmax()
    return np.where(is_best, 1 - epsilon, epsilon / (len(values) - 1))
