"""Writes the update as a weighted mean, and returns the new value."""


class QLearningAgent:
    def update(self, s, a, r, s_next, terminated):
        target = r + (not terminated) * self.gamma * max(self.Q[s_next])
        self.Q[s][a] = (1 - self.alpha) * self.Q[s][a] + self.alpha * target
        return self.Q[s][a]
