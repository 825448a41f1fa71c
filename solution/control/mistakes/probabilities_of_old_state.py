"""Your target seems to weigh the values at s′ by the policy at s.

The next action is chosen at s′, where another action may be best.

Look at which row of Q the probabilities come from.
"""

CHANGES = [("expected_sarsa_update", "(Q[s_next],", "(Q[s],")]
