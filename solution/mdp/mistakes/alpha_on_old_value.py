"""Your update seems to swap α and 1 − α.

α is the weight of the new target, and the old value keeps the rest. As α falls, Q should move less,
not more.

Look at which term each weight multiplies.
"""

from q_learning import q_update as right_q_update


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    return right_q_update(Q, s, a, r, s_next, terminated, 1 - alpha, gamma)
