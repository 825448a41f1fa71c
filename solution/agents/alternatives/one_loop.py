"""Sweeps in one loop, with no helper, and finds the predecessors itself."""


class SweepingAgent:
    def update(self, s, a, r, s_next, terminated):
        self.model[s, a] = [r, s_next, terminated]
        pairs, left = [(s, a)], self.backups
        while True:
            for pair in pairs:
                if (error := abs(self.Q[pair] - self.target(*pair))) > self.theta:
                    self.queue.push(pair, error)
            if not (left and len(self.queue)):
                return
            best, left = self.queue.pop(), left - 1
            self.Q[best] = self.target(*best)
            pairs = [pair for pair, outcome in self.model.items() if outcome[1] == best[0]]
