"""Your agent seems to queue pairs whose priority is not above `self.theta`.

Changes that small are not worth a backup.
"""

CHANGES = [("SweepingAgent._enqueue", "self.theta", "0")]
