"""Your count n seems to leave the present visit out.

The first visit has n = 1. With n = 0, α would be 1, and the first sample would replace Q(s,a)
outright.

Look at whether you count the visit before or after you work out α.
"""

from q_learning import learning_rate as right_learning_rate


def learning_rate(n, c):
    return right_learning_rate(n - 1, c)
