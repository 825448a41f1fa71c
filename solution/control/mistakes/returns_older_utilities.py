"""Your loop seems to leave before it keeps the newest backup, and so returns the U before it.

The last backup is the best one that you have.

Look at the order of the stopping test and the assignment to U.
"""

import numpy as np
from planning import _greedy, _is_moving, bellman_backup


def value_iteration(mdp, tol=1e-8, max_iterations=10_000):
    U = np.zeros(mdp.n_states)
    for _ in range(max_iterations):
        if not _is_moving(newer := bellman_backup(mdp, U), U, tol):
            break
        U = newer
    return U, _greedy(mdp, U)
