"""Your code seems to make a fixed number of sweeps.

The error shrinks only by a factor γ a sweep, so no fixed number is enough for every γ.

Look at your loop's condition: it should depend on how much U still changes.
"""

import numpy as np
from policy_iteration import evaluation_sweep

CONSTANTS = (100,)
CONSTANT = CONSTANTS[0]


def policy_value(mdp, policy):
    U = np.zeros(mdp.n_states)
    for _ in range(CONSTANT):
        U = evaluation_sweep(mdp, policy, U)
    return U
