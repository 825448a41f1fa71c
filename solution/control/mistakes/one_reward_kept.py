"""Your R seems to keep just one of the rewards seen for each (s, a, s′).

Rewards are noisy: the same step can pay differently each time, and R is their mean.

Look at whether a later step overwrites, or is skipped after, an earlier one.
"""

CHANGES = {
    "the last": [("_tally", "+= r", "= r * counts[s, a, s_next]")],
    "the first": [
        ("_tally", "in trace", "in reversed(trace)"),
        ("_tally", "+= r", "= r * counts[s, a, s_next]"),
    ],
}
