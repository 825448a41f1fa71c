"""Your agent walks past the near exit for the larger prize.

F pays six times what N does, and takes two more steps.

Which two of your numbers make a step costly?
"""


def near_by_the_edge():
    return 0.9, 0.0, 0.0
