"""Your agent seems to use a learning rate of 0.5, whatever `alpha` it was given.

Keep the constructor's `alpha` as `self.alpha`, and use that in `update`.
"""

CHANGES = [("QLearningAgent.__init__", "self.alpha = alpha", "self.alpha = 0.5")]
