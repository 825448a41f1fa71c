"""Your code seems to keep only the last term of the sum over next states.

Every next state adds its share to the expectation.

Look inside the loop over s′ for an assignment that should accumulate, or a total that is set back
to 0.
"""

CHANGES = {
    "last state": [("action_values", ".sum(axis=2)", "[:, :, -1]")],
    "last possible": [
        (
            "action_values",
            "return",
            "last = (mdp.P > 0)[:, :, ::-1].cumsum(axis=2)[:, :, ::-1] == 1\nreturn",
        ),
        ("action_values", ".sum(axis=2)", ".sum(axis=2, where=last)"),
    ],
}
