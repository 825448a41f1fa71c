"""Your loop does not seem to start from the policy that it is given.

It should pick a start of its own only when `policy` is None.

Look at where the first policy is set.
"""

import numpy as np
from policy_iteration import policy_iteration as right_policy_iteration

FORMS = ("zeros", "random")
FORM = FORMS[0]


def policy_iteration(mdp, policy=None, tol=1e-8, max_iterations=10_000):
    choices = 1 if FORM == "zeros" else mdp.n_actions
    start = np.random.default_rng(0).integers(choices, size=mdp.n_states)
    return right_policy_iteration(mdp, start, tol, max_iterations)
