"""Your update seems to count the value of s′ even when the step terminated the episode.

Nothing follows a terminated step, whatever Q holds for s′.

Look at where you use `terminated`, or pass it on.
"""

from q_learning import q_update as right_q_update


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    return right_q_update(Q, s, a, r, s_next, False, alpha, gamma)
