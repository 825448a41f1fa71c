"""Your target seems to count the next state's value even when the step terminated.

The episode is over, so the target is r. Do not count on that value being 0: with shared features,
it hardly ever is.

Look at whether `terminated` is used, and whether your loop passes it on.
"""

CHANGES = [
    ("_toward", "r if terminated else", ""),
    ("_error", "r if terminated else", ""),
]
