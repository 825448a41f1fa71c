"""Your code seems to evaluate the best action, not the one that the policy takes.

That is a step of value iteration. Evaluation asks what this policy is worth, good or bad.

Look for a maximum over actions where the policy's action belongs.
"""

CHANGES = [("evaluation_sweep", "[np.arange(mdp.n_states), policy]", ".max(axis=1)")]
