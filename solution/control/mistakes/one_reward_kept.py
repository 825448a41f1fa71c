"""Your R seems to keep just one of the rewards seen for each (s, a, s′).

Rewards are noisy: the same step can pay differently each time, and R is their mean.

Look at whether a later step overwrites, or is skipped after, an earlier one.
"""

from planning import _tally as right_tally

FORMS = ("the last", "the first")
FORM = FORMS[0]


def _tally(trace, n_states, n_actions):
    counts, paid = right_tally(trace, n_states, n_actions)
    for s, a, r, s_next, _ in trace if FORM == "the last" else reversed(trace):
        paid[s, a, s_next] = r * counts[s, a, s_next]
    return counts, paid
