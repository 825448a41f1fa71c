"""Your code seems to explore with probability 1 − ε.

ε is the chance of a random action. The rest of the time the agent takes a best one.

Look at which way your comparison with ε points.
"""

CHANGES = [("epsilon_greedy", "< epsilon", "< 1 - epsilon")]
