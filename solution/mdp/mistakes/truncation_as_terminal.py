"""Your loop seems to treat a truncated step as if nothing could follow it.

Truncation is only a time limit. It calls for a reset, but s′ still has a future, so the update
still counts its value.

Look at which flag you give the update.
"""

CHANGES = [("q_learning", "s_next, terminated)", "s_next, terminated or truncated)")]
