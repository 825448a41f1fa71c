"""Your code seems to be greedy with probability ε, and to explore with 1 − ε.

ε is the chance of exploring.

Look at which of the two gets ε.
"""

from sarsa import action_probabilities as right_action_probabilities


def action_probabilities(values, epsilon):
    return right_action_probabilities(values, 1 - epsilon)
