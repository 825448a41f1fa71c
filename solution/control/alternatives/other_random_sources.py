"""Draws from `random` and never from `rng`, and breaks ties by chance."""

import random


def choose_action(Q, s, epsilon, rng):
    row = Q[s].tolist()
    best = [a for a, value in enumerate(row) if value == max(row)]
    return random.choice(range(len(row)) if random.random() < epsilon else best)
