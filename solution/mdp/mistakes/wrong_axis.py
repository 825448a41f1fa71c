"""Your code seems to reduce Q over states where it should reduce over actions.

Q is indexed [s, a]: the choice in a state is among the entries of that state's row.

Look at the axis of your maximum, or at the order of your indices.
"""

CHANGES = {
    "both": [
        ("utilities_and_policy", "max(axis=1),", "max(axis=0),"),
        ("utilities_and_policy", "argmax(axis=1)", "argmax(axis=0)"),
        ("q_update", "Q[s_next]", "Q[:, a]"),
    ],
    "U": [
        ("utilities_and_policy", "max(axis=1),", "max(axis=0),"),
        ("q_update", "Q[s_next]", "Q[:, s_next]"),
    ],
    "policy": [
        ("utilities_and_policy", "argmax(axis=1)", "argmax(axis=0)"),
        ("q_update", "Q[s_next]", "Q[:, s_next]"),
    ],
}
