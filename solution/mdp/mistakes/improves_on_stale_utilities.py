"""Your loop seems to improve the policy from the utilities as they were before this iteration's
sweep.

In the lecture the sweep comes first, and the improvement uses its result.

Look at the order of the two steps, and at which U the improvement is given.
"""

from policy_iteration import evaluation_sweep, improve_policy

FORMS = ("old U passed", "improves first")
FORM = FORMS[0]


def _iterate(mdp, policy, U):
    improved = improve_policy(mdp, policy, U)
    return evaluation_sweep(mdp, policy if FORM == "old U passed" else improved, U), improved
