"""Your target seems to take the plain mean of the next values.

That is the value of acting at random. An ε-greedy agent takes its best action far more often.

Look at whether each value is weighed by its probability.
"""

from sarsa import expected_sarsa_update as right_expected_sarsa_update


def expected_sarsa_update(*arguments):
    return right_expected_sarsa_update(*arguments[:-1], 1.0)
