"""Your code seems always to act at random.

With probability 1 − ε it should use what it has learned, and take a best action.

Look at whether the greedy branch can ever run.
"""

from q_learning import epsilon_greedy as right_epsilon_greedy


def epsilon_greedy(Q, s, epsilon, rng):
    return right_epsilon_greedy(Q, s, 1, rng)
