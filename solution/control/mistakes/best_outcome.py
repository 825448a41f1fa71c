"""Your backup seems to take the maximum inside the sum over next states.

The agent picks one action, and only then learns where it leads. So sum over s′ for each action
first, and take the largest of those sums.

Look at the order of your sum and your max, or at their axes.
"""


def bellman_backup(mdp, U):
    return (mdp.P * (mdp.R + mdp.gamma * U)).max(axis=1).sum(axis=1)
