"""Your code seems to return the policy first and U second.

Both are right, but the order asked for is (U, policy).

Look at your return statement.
"""

from policy_iteration import policy_iteration as right_policy_iteration
from q_learning import utilities_and_policy as right_utilities_and_policy


def policy_iteration(mdp, policy=None, tol=1e-8, max_iterations=10_000):
    return right_policy_iteration(mdp, policy, tol, max_iterations)[::-1]


def utilities_and_policy(Q):
    return right_utilities_and_policy(Q)[::-1]
