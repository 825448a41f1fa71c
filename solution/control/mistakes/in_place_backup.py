"""Your backup seems to read values that it wrote earlier in the same sweep.

That variant converges too, but through other iterates. Here every state reads the old U.

Look at where the new values go: they need an array of their own.
"""

import numpy as np
from planning import bellman_backup as right_bellman_backup


def bellman_backup(mdp, U):
    U = np.array(U, float)
    for s in range(mdp.n_states):
        U[s] = right_bellman_backup(mdp, U)[s]
    return U
