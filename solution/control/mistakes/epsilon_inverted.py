"""Your code seems to be greedy with probability ε, and to explore with 1 − ε.

ε is the chance of exploring.

Look at which of the two gets ε.
"""

CHANGES = [("action_probabilities", "probabilities =", "epsilon = 1 - epsilon\nprobabilities =")]
