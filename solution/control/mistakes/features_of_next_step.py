"""Your update seems to move the weights along features of the next state.

The target is treated as a fixed number. Only Q(s,a) is being corrected, so only φ(s,a) appears.

Look at the vector that δ is multiplied by.
"""

CHANGES = {
    "the full gradient": [
        (
            "linear_update",
            "return",
            "best = features[s_next, (features[s_next] @ w).argmax()]\nreturn",
        ),
        (
            "linear_update",
            "* features[s, a]",
            "* (features[s, a] - gamma * best * (not terminated))",
        ),
    ],
    "in place of this step's": [
        ("linear_update", "* features[s, a]", "* features[s_next, (features[s_next] @ w).argmax()]")
    ],
}
