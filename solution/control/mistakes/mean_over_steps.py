"""Your average seems to be the reward of a step, and not the return of an episode.

A route that is twice as long would then look no worse.

Look at what you divide by.
"""

import numpy as np
from cliff import _play


def average_return(env, Q, epsilon, episodes, rng):
    return np.mean([r for _ in range(episodes) for r in _play(env, Q, epsilon, rng)])
