"""Your update seems to add γ max Q[s_next, ·] even when the step terminated the episode.

Nothing follows the end of an episode, so the target there is the reward alone.
"""

CHANGES = [("QLearningAgent.update", "0 if terminated else", "")]
