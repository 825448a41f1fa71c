"""Your P seems not to keep an untried action in its state.

With no data, some rule is needed. Ours is that the action stays in s, for reward 0. It also makes
a terminal state lead to itself, since nothing is ever tried there.

Look at the rows P[s, a] whose count is 0.
"""

CHANGES = {
    "nowhere": [("_shares", "np.eye(len(counts))[:, None]", "0")],
    "anywhere": [("_shares", "np.eye(len(counts))[:, None]", "1 / len(counts)")],
}
