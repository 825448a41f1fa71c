"""Your search for a maximum seems to start from 0.

When every value is negative, none beats 0, so the best of them is never found.

Look at the first value of your running maximum.
"""

import numpy as np
from policy_iteration import action_values
from policy_iteration import improve_policy as right_improve_policy
from q_learning import epsilon_greedy as right_epsilon_greedy
from q_learning import utilities_and_policy as right_utilities_and_policy

FORMS = ("first action", "current action")
FORM = FORMS[0]


def improve_policy(mdp, policy, U):
    beats_start = action_values(mdp, U).max(axis=1) > 0.0
    fallback = 0 if FORM == "first action" else policy
    return np.where(beats_start, right_improve_policy(mdp, policy, U), fallback)


def utilities_and_policy(Q):
    return right_utilities_and_policy(np.maximum(Q, 0.0))


def epsilon_greedy(Q, s, epsilon, rng):
    return right_epsilon_greedy(np.maximum(Q, 0.0), s, epsilon, rng)


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    future = 0.0 if terminated else max(0.0, Q[s_next].max())
    return Q[s, a] + alpha * (r + gamma * future - Q[s, a])
