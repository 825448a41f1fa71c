"""Your policy seems to be the one found during the last backup, which is greedy for the old U.

The two agree once U has settled, but not when the loop is cut short.

Look at where the policy is computed: it takes one more lookahead, from the U that you return.
"""

CHANGES = [
    ("value_iteration", "U = np.zeros", "U = previous = np.zeros"),
    ("value_iteration", "_greedy(mdp, U)", "_greedy(mdp, previous)"),
]
