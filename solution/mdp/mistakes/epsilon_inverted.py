"""Your code seems to explore with probability 1 − ε.

ε is the chance of a random action. The rest of the time the agent takes a best one.

Look at which way your comparison with ε points.
"""

from q_learning import epsilon_greedy as right_epsilon_greedy


def epsilon_greedy(Q, s, epsilon, rng):
    return right_epsilon_greedy(Q, s, 1 - epsilon, rng)
