"""Your model seems to leave out the steps that end an episode.

They are evidence like any other, and often carry the reward that matters most.

Look at what you do with `terminated`. The counts do not need it.
"""

CHANGES = [("_tally", "for s,", "trace = [step for step in trace if not step[4]]\nfor s,")]
