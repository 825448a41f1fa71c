"""Your agent ends its episode sooner than the puzzle wants.

A prize k steps away is worth γ^k of itself, and each step on the way also pays `living`.

Work out what each way of ending is worth from the start, with your numbers.
"""


def far_by_the_edge():
    return 0.2, 0.0, 0.0
