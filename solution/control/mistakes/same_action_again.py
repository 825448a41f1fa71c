"""Your target seems to value the next state by the action just taken.

It needs Q(s′,a′), where a′ is the action chosen at s′.

Look for an `a` where `a_next` belongs.
"""

CHANGES = [("sarsa_update", "Q[s_next, a_next]", "Q[s_next, a]")]
