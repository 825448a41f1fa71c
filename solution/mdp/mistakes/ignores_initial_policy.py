"""Your loop does not seem to start from the policy that it is given.

It should pick a start of its own only when `policy` is None.

Look at where the first policy is set.
"""

CHANGES = {
    "zeros": [
        (
            "policy_iteration",
            "if policy is None:",
            "policy = np.zeros(mdp.n_states, int)\nif policy is None:",
        )
    ],
    "random": [
        ("policy_iteration", "if policy is None:", "if True:"),
        ("policy_iteration", "default_rng()", "default_rng(0)"),
    ],
}
