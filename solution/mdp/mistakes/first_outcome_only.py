"""Your code seems to use only the first outcome of each action.

An action can lead to several next states, and each adds its share to the expectation.

Look for a sum over s′ that is missing, or for a `return` or `break` inside that loop.
"""

CHANGES = {
    "weighted": [
        (
            "action_values",
            "return",
            "first = np.eye(mdp.n_states)[(mdp.P > 0).argmax(axis=2)]\nreturn",
        ),
        ("action_values", "(mdp.P *", "(first * mdp.P *"),
    ],
    "as certain": [
        (
            "action_values",
            "return",
            "first = np.eye(mdp.n_states)[(mdp.P > 0).argmax(axis=2)]\nreturn",
        ),
        ("action_values", "(mdp.P *", "(first *"),
    ],
    "only U weighted": [
        (
            "action_values",
            "return",
            "first = np.eye(mdp.n_states)[(mdp.P > 0).argmax(axis=2)]\nreturn",
        ),
        ("action_values", "(mdp.P *", "(first *"),
        ("action_values", "+ mdp.gamma", "+ mdp.P * mdp.gamma"),
    ],
    "state 0": [("action_values", ".sum(axis=2)", "[:, :, 0]")],
}
