"""Your agent reaches the right exit, but makes the detour over the top.

For it, the chance of falling outweighs the cost of the extra steps.

Change one side of that balance.
"""


def near_by_the_edge():
    return 0.4, 0.2, -1.0
