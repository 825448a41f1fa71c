"""Your backup seems to discount the reward along with the utility.

The reward comes now, and counts in full. Only U(s′) lies a step away.

Look at the brackets around γ.
"""


def bellman_backup(mdp, U):
    return mdp.gamma * (mdp.P * (mdp.R + U)).sum(axis=2).max(axis=1)
