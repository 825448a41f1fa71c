"""Your update seems to replace Q(s,a) by the target.

One step is a noisy sample, so the lecture moves only a fraction α of the way towards it.

Look at where α is used, and at whether it can be 1.
"""

from q_learning import q_update as right_q_update


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    return right_q_update(Q, s, a, r, s_next, terminated, 1.0, gamma)
