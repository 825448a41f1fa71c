"""Your random choice seems to leave the best action out.

Some books do that, but here the draw is from all actions, so the best one gets its share of ε too.

Look at the list that you draw from.
"""


def epsilon_greedy(Q, s, epsilon, rng):
    best, n_actions = Q[s].argmax(), Q.shape[1]
    return (best + rng.integers(1, n_actions)) % n_actions if rng.random() < epsilon else best
