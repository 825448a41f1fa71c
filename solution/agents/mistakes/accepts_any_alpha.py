"""Your constructor seems to accept a learning rate that it should refuse.

It must raise ValueError unless 0 < alpha <= 1. A rate of 0 would never learn.
"""

CHANGES = [("QLearningAgent.__init__", "0 < alpha", "0 <= alpha")]
