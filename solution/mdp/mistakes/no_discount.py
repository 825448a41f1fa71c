"""Your code seems to leave the discount γ out.

The lecture counts what comes after a step as worth only γ times as much. Without γ, distant rewards
count in full, and utilities can grow without end.

Look at the term for the next state's value.
"""

from q_learning import q_update as right_q_update

_MAX_SWEEPS = 4000  # its utilities often grow without end, so give up sooner


def action_values(mdp, U):
    return (mdp.P * (mdp.R + U)).sum(axis=2)


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    return right_q_update(Q, s, a, r, s_next, terminated, alpha, 1.0)
