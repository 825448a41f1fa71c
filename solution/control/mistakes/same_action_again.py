"""Your target seems to value the next state by the action just taken.

It needs Q(s′,a′), where a′ is the action chosen at s′.

Look for an `a` where `a_next` belongs.
"""

from sarsa import sarsa_update as right_sarsa_update


def sarsa_update(Q, s, a, r, s_next, a_next, *rest):
    return right_sarsa_update(Q, s, a, r, s_next, a, *rest)
