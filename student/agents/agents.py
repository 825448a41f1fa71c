"""Two agents that learn action values from the same steps. base.py has what they inherit."""

from base import Agent, PriorityQueue


class QLearningAgent(Agent):
    """Learns from each step once, and then forgets it."""

    def __init__(self, n_states, n_actions, gamma, alpha):
        """Set up the base class, and keep the learning rate as `self.alpha`.

        Raises ValueError unless 0 < alpha <= 1.
        """
        raise NotImplementedError  # your code replaces this line

    def update(self, s, a, r, s_next, terminated):
        """Move Q[s, a] by the fraction alpha of the way to its target.

        The target is r + γ max Q[s_next, ·], or r alone if the step terminated the episode.
        """
        raise NotImplementedError  # your code replaces this line


class SweepingAgent(Agent):
    """Remembers what each action did, and plans where that changes Q the most."""

    def __init__(self, n_states, n_actions, gamma, backups, theta):
        super().__init__(n_states, n_actions, gamma)
        self.backups, self.theta = backups, theta
        self.model = {}  # for each pair (s, a) that was tried, its latest (r, s_next, terminated)
        self.queue = PriorityQueue()  # of pairs (s, a); it lasts from one update to the next

    def target(self, s, a):
        """What Q[s, a] should be, by the model and the present Q. Changes nothing.

        That is r + γ max Q[s_next, ·], or r alone if the step terminated the episode.
        """
        raise NotImplementedError  # your code replaces this line

    def predecessors(self, state):
        """The pairs (s, a) in `self.model` whose s_next is `state`, in any order."""
        raise NotImplementedError  # your code replaces this line

    def update(self, s, a, r, s_next, terminated):
        """One step of prioritised sweeping.

        To queue a pair, push it with the priority |target − Q|, but only if that is above theta.

        1. Put the step in the model, and queue (s, a).
        2. Up to `backups` times, while the queue is not empty: pop a pair, set its Q to its
           target, and queue each predecessor of that pair's state.
        """
        raise NotImplementedError  # your code replaces this line
