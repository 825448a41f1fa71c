"""Your update seems to count the value of s′ even when the step terminated the episode.

Nothing follows a terminated step, whatever Q holds for s′.

Look at where you use `terminated`, or pass it on.
"""

CHANGES = [("q_update", "0.0 if terminated else", "")]
