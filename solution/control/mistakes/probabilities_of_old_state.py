"""Your target seems to weigh the values at s′ by the policy at s.

The next action is chosen at s′, where another action may be best.

Look at which row of Q the probabilities come from.
"""

from sarsa import _toward, action_probabilities


def expected_sarsa_update(Q, s, a, r, s_next, terminated, alpha, gamma, epsilon):
    future = action_probabilities(Q[s], epsilon) @ Q[s_next]
    return _toward(Q[s, a], r, future, terminated, alpha, gamma)
