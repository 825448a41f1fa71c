"""Your random choice seems to be drawn from one action too few.

Exploring must be able to reach every action.

Look at the bounds of the draw: numpy leaves the upper bound out, and Python's randint keeps it.
"""


def epsilon_greedy(Q, s, epsilon, rng):
    return rng.integers(Q.shape[1] - 1) if rng.random() < epsilon else Q[s].argmax()
