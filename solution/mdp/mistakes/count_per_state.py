"""Your code seems to count the visits to s, whichever action was taken.

Each entry Q(s,a) has its own count, so that a seldom tried action still learns quickly.

Look at the shape of your table of counts.
"""

from q_learning import learning_rate, q_update


def _learn(Q, visits, step, gamma, c):
    s, a, r, s_next, terminated = step
    visits[s, a] += 1
    Q[s, a] = q_update(Q, s, a, r, s_next, terminated, learning_rate(visits[s].sum(), c), gamma)
