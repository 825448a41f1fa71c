"""Your agent seems to back up only the pair that it just tried.

After each backup, queue the predecessors of the popped pair's state. Their targets have changed.
"""

CHANGES = [("SweepingAgent.update", "self.predecessors(state)", "[]")]
