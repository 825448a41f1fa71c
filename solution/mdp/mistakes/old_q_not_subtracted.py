"""Your update seems to add α times the whole target to Q(s,a).

It should add α times the difference between the target and the present Q(s,a). Otherwise Q piles up
and never settles.

Look at what is inside the brackets that α multiplies.
"""


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    future = 0.0 if terminated else Q[s_next].max()
    return Q[s, a] + alpha * (r + gamma * future)
