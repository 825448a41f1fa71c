"""Your random choice seems to leave the best action out.

Some books do that, but here the draw is from all actions, so the best one gets its share of ε too.

Look at the list that you draw from.
"""

CHANGES = [
    (
        "epsilon_greedy",
        "rng.integers(Q.shape[1])",
        "(np.argmax(Q[s]) + rng.integers(1, Q.shape[1])) % len(Q[s])",
    )
]
