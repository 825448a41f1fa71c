"""Your code seems to multiply the reward by γ too.

The reward arrives on this step, so it counts in full. Only the value of the next state is
discounted.

Look at the brackets after γ.
"""

from q_learning import q_update as right_q_update


def action_values(mdp, U):
    return (mdp.P * mdp.gamma * (mdp.R + U)).sum(axis=2)


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    return right_q_update(Q, s, a, gamma * r, s_next, terminated, alpha, gamma)
