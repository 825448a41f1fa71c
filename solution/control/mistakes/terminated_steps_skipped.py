"""Your model seems to leave out the steps that end an episode.

They are evidence like any other, and often carry the reward that matters most.

Look at what you do with `terminated`. The counts do not need it.
"""

from planning import _tally as right_tally


def _tally(trace, n_states, n_actions):
    return right_tally([step for step in trace if not step[4]], n_states, n_actions)
