"""Your update seems to add α × target to Q[s, a], without subtracting the old value.

Q[s, a] moves by α times the difference between the target and itself.
"""

CHANGES = [("QLearningAgent.update", "- self.Q[s, a]", "")]
