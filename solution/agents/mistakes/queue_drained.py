"""Your agent seems to plan until the queue is empty.

One update makes at most `self.backups` backups. What is left waits for the next.
"""

CHANGES = [("SweepingAgent.update", "self.backups", "1000")]
