"""Your code seems to multiply the reward by γ too.

The reward arrives on this step, so it counts in full. Only the value of the next state is
discounted.

Look at the brackets after γ.
"""

CHANGES = [
    ("action_values", "* (", "* (mdp.gamma * "),
    ("q_update", "(r +", "(gamma * r +"),
]
