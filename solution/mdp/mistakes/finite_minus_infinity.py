"""Your search for a maximum seems to start from a large negative number.

Values can be lower than any number that you pick, and the best of them is then never found.

Look at the first value of your running maximum.
"""

CONSTANTS = (-1000.0,)
CHANGES = {
    "first action": [
        (
            "improve_policy",
            "return np.where(",
            "return (values.max(axis=1) > CONSTANT) * np.where(",
        ),
        ("utilities_and_policy", "return", "Q = np.maximum(Q, CONSTANT)\nreturn"),
        ("epsilon_greedy", "if rng", "Q = np.maximum(Q, CONSTANT)\nif rng"),
        ("q_update", ".max()", ".max(initial=CONSTANT)"),
    ],
    "current action": [
        ("improve_policy", "> current", "> np.maximum(current, CONSTANT)"),
        ("utilities_and_policy", "return", "Q = np.maximum(Q, CONSTANT)\nreturn"),
        ("epsilon_greedy", "if rng", "Q = np.maximum(Q, CONSTANT)\nif rng"),
        ("q_update", ".max()", ".max(initial=CONSTANT)"),
    ],
}
