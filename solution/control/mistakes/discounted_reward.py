"""Your backup seems to discount the reward along with the utility.

The reward comes now, and counts in full. Only U(s′) lies a step away.

Look at the brackets around γ.
"""

CHANGES = [
    (
        "bellman_backup",
        "return",
        "mdp = MDP(mdp.P, mdp.gamma * mdp.R, mdp.gamma, mdp.terminal)\nreturn",
    )
]
