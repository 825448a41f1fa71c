"""Your model seems to keep the first outcome of each pair. It must hold the latest."""

from agents import SweepingAgent as Right


class SweepingAgent(Right):
    def update(self, s, a, r, s_next, terminated):
        super().update(s, a, *self.model.get((s, a), (r, s_next, terminated)))
