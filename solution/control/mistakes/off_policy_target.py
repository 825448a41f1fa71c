"""Your target seems to use the best next action's value. That is Q-learning.

Both SARSAs value the policy that they follow, exploring included: one by the action that it chose
next, the other by the average over that choice.

Look for a max in the term for the next state.
"""

CHANGES = [
    ("sarsa_update", "Q[s_next, a_next]", "Q[s_next].max()"),
    ("expected_sarsa_update", "r, expected", "r, Q[s_next].max()"),
]
