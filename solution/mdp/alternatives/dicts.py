"""Answers in dicts, by state or by state and action."""

import numpy as np
from policy_iteration import policy_iteration as right_policy_iteration
from q_learning import learn_from_trace as right_learn_from_trace
from q_learning import q_learning as right_q_learning
from q_learning import utilities_and_policy as right_utilities_and_policy


def policy_iteration(*arguments):
    return tuple(dict(enumerate(part)) for part in right_policy_iteration(*arguments))


def utilities_and_policy(Q):
    return tuple(dict(enumerate(part)) for part in right_utilities_and_policy(Q))


def learn_from_trace(*arguments):
    return dict(np.ndenumerate(right_learn_from_trace(*arguments)))


def q_learning(*arguments):
    return {s: dict(enumerate(row)) for s, row in enumerate(right_q_learning(*arguments))}
