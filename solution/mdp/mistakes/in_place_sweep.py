"""Your sweep seems to let later states see the new values of earlier ones.

That also converges, but the lecture's sweep computes all of the new U from the old one.

Look at where you store results. Assigning an array to a second name does not copy it.
"""

import numpy as np
from policy_iteration import evaluation_sweep as right_evaluation_sweep

FORMS = ("first state first", "last state first")
FORM = FORMS[0]


def evaluation_sweep(mdp, policy, U):
    U = np.array(U, dtype=float)
    for s in sorted(range(mdp.n_states), reverse=FORMS[0] != FORM):
        U[s] = right_evaluation_sweep(mdp, policy, U)[s]
    return U
