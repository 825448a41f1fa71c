"""Your target seems to count what follows a step that terminated the episode.

The model's third entry says whether it did. If so, the target is the reward alone.
"""

CHANGES = [("SweepingAgent.target", "r if terminated else", "")]
