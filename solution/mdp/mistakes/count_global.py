"""Your code seems to base the learning rate on the number of all steps so far.

Each entry Q(s,a) has its own count, so that one first met late still learns quickly.

Look at what you pass as n.
"""

from q_learning import learning_rate, q_update

FORMS = ("from 1", "from 0")
FORM = FORMS[0]


def _learn(Q, visits, step, gamma, c):
    s, a, r, s_next, terminated = step
    visits[s, a] += 1
    Q[s, a] = q_update(
        Q, s, a, r, s_next, terminated, learning_rate(visits.sum() - (FORM == "from 0"), c), gamma
    )
