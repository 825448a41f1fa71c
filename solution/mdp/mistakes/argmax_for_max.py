"""Your update seems to use the index of the best next action where its value belongs.

The target needs what that action is worth.

Look at how you get the maximum at s′: argmax tells you which, not how much.
"""


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    future = 0.0 if terminated else Q[s_next].argmax()
    return Q[s, a] + alpha * (r + gamma * future - Q[s, a])
