"""Your agent still prefers to end its episode.

Walking about for ever is worth living / (1 − γ), if it can be done safely.

Compare that with what the exits pay.
"""


def never_leaves():
    return 0.9, 0.0, 0.5
