"""Your random choice seems to be drawn from one action too few.

Exploring must be able to reach every action.

Look at the bounds of the draw: numpy leaves the upper bound out, and Python's randint keeps it.
"""

CHANGES = [("epsilon_greedy", "Q.shape[1]", "Q.shape[1] - 1")]
