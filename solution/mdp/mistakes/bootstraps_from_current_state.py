"""Your update seems to take the maximum at s, the state that the step started from.

The future begins at s′, where the step landed.

Look at which row of Q you maximise over.
"""

from q_learning import q_update as right_q_update


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    return right_q_update(Q, s, a, r, s, terminated, alpha, gamma)
