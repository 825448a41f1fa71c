"""Your target seems to leave out the discount: it is r + γ max Q[s_next, ·]."""

CHANGES = [("SweepingAgent.target", "self.gamma *", "")]
