"""Your code seems to reduce Q over states where it should reduce over actions.

Q is indexed [s, a]: the choice in a state is among the entries of that state's row.

Look at the axis of your maximum, or at the order of your indices.
"""

FORMS = ("both", "U", "policy")
FORM = FORMS[0]


def utilities_and_policy(Q):
    return Q.max(axis=int(FORM == "policy")), Q.argmax(axis=int(FORM == "U"))


def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    future = 0.0 if terminated else Q[:, a if FORM == "both" else s_next].max()
    return Q[s, a] + alpha * (r + gamma * future - Q[s, a])
