"""Your update seems to use Q(s′,a), the value of taking the same action again.

Q-learning assumes the best action at s′, whichever was just taken.

Look at the term for the next state.
"""


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    future = 0.0 if terminated else Q[s_next, a]
    return Q[s, a] + alpha * (r + gamma * future - Q[s, a])
