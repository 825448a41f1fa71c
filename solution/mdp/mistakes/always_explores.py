"""Your code seems always to act at random.

With probability 1 − ε it should use what it has learned, and take a best action.

Look at whether the greedy branch can ever run.
"""

CHANGES = [("epsilon_greedy", "< epsilon", "< 1")]
