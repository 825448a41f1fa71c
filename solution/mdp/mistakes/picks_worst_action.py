"""Your code seems to take the lowest value where the highest is wanted.

These are rewards, not costs: the best action has the greatest value.

Look for a minimum, or for a comparison that points the wrong way.
"""

from dataclasses import replace

from policy_iteration import improve_policy as right_improve_policy
from q_learning import epsilon_greedy as right_epsilon_greedy

FORMS = ("value and action", "action", "value")
FORM = FORMS[0]


def improve_policy(mdp, policy, U):
    return right_improve_policy(replace(mdp, R=-mdp.R), policy, -U)


def utilities_and_policy(Q):
    U = Q.max(axis=1) if FORM == "action" else Q.min(axis=1)
    return U, Q.argmax(axis=1) if FORM == "value" else Q.argmin(axis=1)


def epsilon_greedy(Q, s, epsilon, rng):
    return right_epsilon_greedy(-Q, s, epsilon, rng)


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    future = 0.0 if terminated else Q[s_next].min()
    return Q[s, a] + alpha * (r + gamma * future - Q[s, a])
