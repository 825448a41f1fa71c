"""Your loop seems to improve the policy from the utilities as they were before this iteration's
sweep.

In the lecture the sweep comes first, and the improvement uses its result.

Look at the order of the two steps, and at which U the improvement is given.
"""

CHANGES = {
    "old U passed": [
        ("_iterate", "U =", "old_U = U\nU ="),
        ("_iterate", "improve_policy(mdp, policy, U)", "improve_policy(mdp, policy, old_U)"),
    ],
    "improves first": [
        ("_iterate", "improve_policy(mdp, policy, U)", "policy"),
        ("_iterate", "U =", "policy = improve_policy(mdp, policy, U)\nU ="),
    ],
}
