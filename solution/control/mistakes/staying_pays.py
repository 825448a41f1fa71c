"""Your agent would rather stay where it is than head for an exit.

Pushing against a wall pays `living` for ever, which is worth living / (1 − γ). With slip, it can
also be the safest way to wait for a lucky move.

Make the exit worth more than that, or waiting worth less.
"""


def near_the_long_way():
    return 0.9, 0.0, 3.0
