"""What the agents are built on. The grader uses its own copy, so change nothing here."""

import numpy as np


class Agent:
    """Holds `Q[s, a]`, a table of action values that starts at 0, and the discount `gamma`."""

    def __init__(self, n_states, n_actions, gamma):
        self.Q = np.zeros((n_states, n_actions))
        self.gamma = gamma

    def update(self, s, a, r, s_next, terminated):
        """Learn from one step: taking a in s paid r and led to s_next."""
        raise NotImplementedError

    def learn_from(self, steps):
        """Call `update` on each step in turn. Returns a copy of Q after each."""
        tables = []
        for step in steps:
            self.update(*step)
            tables.append(np.array(self.Q, dtype=float))
        return np.array(tables)


class PriorityQueue:
    """Holds each item once. It is false when it is empty."""

    def __init__(self):
        self._priorities = {}

    def __len__(self):
        return len(self._priorities)

    def push(self, item, priority):
        """An item that is already there keeps the higher of its two priorities."""
        self._priorities[item] = max(priority, self._priorities.get(item, priority))

    def pop(self):
        """Remove and return the item of the highest priority. Of several, the smallest."""
        item = min(self._priorities, key=lambda each: (-self._priorities[each], each))
        del self._priorities[item]
        return item
