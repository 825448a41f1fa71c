"""Ignores `rng`, or draws from it more often than it must."""

import random

import numpy as np
from q_learning import epsilon_greedy as right_epsilon_greedy

FORMS = ("random", "np.random", "own generator", "extra draws")
FORM = FORMS[0]


def epsilon_greedy(Q, s, epsilon, rng):
    if FORM == "random":
        return random.randint(0, len(Q[s]) - 1) if random.random() < epsilon else Q[s].argmax()
    if FORM == "np.random":
        return np.random.choice(len(Q[s])) if np.random.rand() < epsilon else Q[s].argmax()
    if FORM == "own generator":
        return right_epsilon_greedy(Q, s, epsilon, np.random.default_rng())
    explored = rng.integers(len(Q[s]), size=3)[-1]
    return Q[s].argmax() if rng.random() >= epsilon else explored
