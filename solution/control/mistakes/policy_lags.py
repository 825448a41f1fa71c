"""Your policy seems to be the one found during the last backup, which is greedy for the old U.

The two agree once U has settled, but not when the loop is cut short.

Look at where the policy is computed: it takes one more lookahead, from the U that you return.
"""

import numpy as np
from planning import _greedy, _is_moving, bellman_backup


def value_iteration(mdp, tol=1e-8, max_iterations=10_000):
    iterates = [np.zeros(mdp.n_states)] * 2
    while len(iterates) < max_iterations + 2:
        iterates.append(bellman_backup(mdp, iterates[-1]))
        if not _is_moving(iterates[-1], iterates[-2], tol):
            break
    return iterates[-1], _greedy(mdp, iterates[-2])
