"""Your code seems to use a constant in place of the γ that it is given.

Each problem has its own discount.

Look for a number written where γ belongs, or for a helper with a default γ that you call without
passing it.
"""

from q_learning import q_update as right_q_update

CONSTANTS = (0.9, 0.99, 0.95, 0.8, 0.7, 0.6, 0.5, 0.35, 0.2, 0.05)
CONSTANT = CONSTANTS[0]


def action_values(mdp, U):
    return (mdp.P * (mdp.R + CONSTANT * U)).sum(axis=2)


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    return right_q_update(Q, s, a, r, s_next, terminated, alpha, CONSTANT)
