"""Ties go to the last best action, and are shared evenly in the probabilities."""

import numpy as np
from planning import lookahead


def _greedy(mdp, U):
    return [max(reversed(range(mdp.n_actions)), key=row.__getitem__) for row in lookahead(mdp, U)]


def action_probabilities(values, epsilon):
    best = values == np.max(values)
    return epsilon / len(values) + (1 - epsilon) * best / best.sum()
