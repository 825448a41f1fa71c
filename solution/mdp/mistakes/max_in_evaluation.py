"""Your code seems to evaluate the best action, not the one that the policy takes.

That is a step of value iteration. Evaluation asks what this policy is worth, good or bad.

Look for a maximum over actions where the policy's action belongs.
"""

from policy_iteration import action_values


def evaluation_sweep(mdp, policy, U):
    return action_values(mdp, U).max(axis=1)
