"""Your code seems to use a learning rate that never changes.

α should fall with the visits to (s,a), so that the noise averages out.

Look for a number written where α belongs, or for a count that does not grow.
"""

from q_learning import q_update as right_q_update

CONSTANTS = (0.1, 0.01, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
CONSTANT = CONSTANTS[0]
FORMS = ("number", "count stuck at 1")
FORM = FORMS[0]


def learning_rate(n, c):
    return CONSTANT if FORM == "number" else c / (c + 1)


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    alpha = CONSTANT if FORM == "number" else alpha
    return right_q_update(Q, s, a, r, s_next, terminated, alpha, gamma)
