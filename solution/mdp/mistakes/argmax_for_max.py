"""Your update seems to use the index of the best next action where its value belongs.

The target needs what that action is worth.

Look at how you get the maximum at s′: argmax tells you which, not how much.
"""

FORMS = ("first best", "last best")
FORM = FORMS[0]


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    best = (Q[s_next] == Q[s_next].max()).nonzero()[0]
    future = 0.0 if terminated else best[0 if FORM == "first best" else -1]
    return Q[s, a] + alpha * (r + gamma * future - Q[s, a])
