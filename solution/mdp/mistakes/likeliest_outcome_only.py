"""Your code seems to follow only the most probable outcome of an action.

The lecture takes the expectation over every next state. A rare outcome with a large reward can
decide which action is best.

Look for where you pick one next state instead of summing over all.
"""

CHANGES = {
    "as certain": [("action_values", "(mdp.P", "(np.eye(mdp.n_states)[mdp.P.argmax(axis=2)]")],
    "weighted": [
        ("action_values", "(mdp.P", "(np.eye(mdp.n_states)[mdp.P.argmax(axis=2)] * mdp.P")
    ],
}
