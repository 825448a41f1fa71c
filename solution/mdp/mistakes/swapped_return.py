"""Your code seems to return the policy first and U second.

Both are right, but the order asked for is (U, policy).

Look at your return statement.
"""

from q_learning import utilities_and_policy as right_utilities_and_policy

CHANGES = [("policy_iteration", "return U, policy", "return policy, U")]


def utilities_and_policy(Q):
    return right_utilities_and_policy(Q)[::-1]
