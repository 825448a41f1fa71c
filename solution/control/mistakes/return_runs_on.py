"""Your return for an episode seems to include all the episodes before it.

Each one starts again from 0.

Look at where your running total is set to 0.
"""

import numpy as np
from cliff import _play


def average_return(env, Q, epsilon, episodes, rng):
    return np.cumsum([sum(_play(env, Q, epsilon, rng)) for _ in range(episodes)]).mean()
