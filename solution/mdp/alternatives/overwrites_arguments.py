"""Writes its results into the arguments that it was given."""

from policy_iteration import policy_value as right_policy_value
from q_learning import learn_from_trace as right_learn_from_trace
from q_learning import q_update as right_q_update


def policy_value(mdp, policy):
    U = right_policy_value(mdp, policy)
    mdp.R[:], mdp.gamma, policy[:] = 0, 0, 0
    return U


def q_update(Q, s, a, *rest):
    Q[s, a] = right_q_update(Q, s, a, *rest)
    return Q[s, a]


def learn_from_trace(trace, *rest):
    return right_learn_from_trace((trace.pop(0) for _ in range(len(trace))), *rest)
