"""Other settings, and a counter-example that runs longer, has chance in it, and is rounded."""

import numpy as np


def near_by_the_edge():
    return [0.8, 0.2, -3]


def near_the_long_way():
    return 0.1 * 3, 0.2, 0.2


def far_the_long_way():
    return np.array([0.7, 0.4, 1.6])


def never_leaves():
    return 0.8, 0, 3


def counterexample():
    """State 0 can idle, take 1 a step, or try for state 1, from which state 2 pays for ever."""
    P, R = np.zeros((2, 3, 4, 3))
    P[0, :3, 0], P[0, 3], P[1:, :, 2] = 1, (1 / 3, 2 / 3, 0), 1
    R[0, 1:3, 0], R[2, :, 2] = 1, 7 / 3
    return {
        "P": P,
        "R": R,
        "gamma": np.float64(0.9),
        "policies": np.array([[0, 0, 0], [2, 0, 0], [2, 0, 0]]),
        "utilities": [(0, 0, 2.3333), (1, 2.1, 4.4333)],
        "value": [10, 21, 23.333],
    }
