"""Your priority seems to lack its absolute value.

A value that is too high needs a backup as much as one that is too low.
"""

CHANGES = [("SweepingAgent._enqueue", "abs(", "(")]
