"""Your backup seems to take the maximum inside the sum over next states.

The agent picks one action, and only then learns where it leads. So sum over s′ for each action
first, and take the largest of those sums.

Look at the order of your sum and your max, or at their axes.
"""

CHANGES = [
    (
        "bellman_backup",
        "lookahead(mdp, U)",
        "(mdp.P * (mdp.R + mdp.gamma * U)).max(1).sum(1)[:, None]",
    )
]
