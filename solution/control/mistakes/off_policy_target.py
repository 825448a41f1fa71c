"""Your target seems to use the best next action's value. That is Q-learning.

Both SARSAs value the policy that they follow, exploring included: one by the action that it chose
next, the other by the average over that choice.

Look for a max in the term for the next state.
"""

from sarsa import _toward


def sarsa_update(Q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    return _toward(Q[s, a], r, max(Q[s_next]), terminated, alpha, gamma)


def expected_sarsa_update(Q, s, a, r, s_next, terminated, alpha, gamma, epsilon):
    return sarsa_update(Q, s, a, r, s_next, None, terminated, alpha, gamma)
