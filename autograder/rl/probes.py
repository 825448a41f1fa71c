"""Questions that a symptom can put to any learner, to see how it behaves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.rl.episodes import relive
from autograder.rl.exploring import tail
from autograder.rl.mdp import MDP
from autograder.rl.worlds import SimulatedWorld

ACTIONS = 4
_STEPS, _LATE = 8000, 2000
_FINDING = 12  # steps in which the best action may not be known yet
_BY_CHANCE = 1e-7


def explores_less_later(watch: Callable[[SimulatedWorld, int, float], Any]) -> bool:
    """`watch(env, steps, epsilon)` runs a learner in a world of one state and ACTIONS actions.

    Action 0 is plainly best, and each step is an episode, so a decay by either clock shows.
    """
    R = np.where(np.arange(ACTIONS), -100.0, 100.0).reshape(1, ACTIONS, 1)
    world = SimulatedWorld(MDP(np.ones_like(R), R, 0.0, np.zeros(1, bool)), [0], 1, _STEPS, 0)
    _, logs = watch(world, _STEPS, 0.8)
    explored = np.array([step.a != 0 for step in relive(world, logs, _STEPS)])[_FINDING:]
    late = int(explored[-_LATE:].sum())
    for window in (40, 300, _LATE):
        # At one steady rate, the exploring steps would fall in each part by its length.
        early, share = int(explored[:window].sum()), window / (window + _LATE)
        if tail(early, early + late, share, upper=True) < _BY_CHANCE:
            return True
    return False
