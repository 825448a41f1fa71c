"""Your code seems to use one reward for all the outcomes of an action.

Here the reward is R(s,a,s′): it differs with where the step lands.

Look at the third index that you give to R.
"""

CHANGES = {
    "first": [("action_values", "mdp.R", "mdp.R[:, :, 0, None]")],
    "last": [("action_values", "mdp.R", "mdp.R[:, :, -1, None]")],
    "own": [
        (
            "action_values",
            "mdp.R",
            "np.take_along_axis(mdp.R, np.arange(mdp.n_states)[:, None, None], 2)",
        )
    ],
    "likeliest": [
        ("action_values", "mdp.R", "np.take_along_axis(mdp.R, mdp.P.argmax(2, keepdims=True), 2)")
    ],
    "first possible": [
        (
            "action_values",
            "mdp.R",
            "np.take_along_axis(mdp.R, (mdp.P > 0).argmax(2, keepdims=True), 2)",
        )
    ],
    "largest": [("action_values", "mdp.R", "mdp.R.max(axis=2, keepdims=True)")],
}
