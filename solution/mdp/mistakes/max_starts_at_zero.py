"""Your search for a maximum seems to start from 0.

When every value is negative, none beats 0, so the best of them is never found.

Look at the first value of your running maximum.
"""

CHANGES = {
    "first action": [
        ("improve_policy", "return np.where(", "return (values.max(axis=1) > 0.0) * np.where("),
        ("utilities_and_policy", "return", "Q = np.maximum(Q, 0.0)\nreturn"),
        ("epsilon_greedy", "if rng", "Q = np.maximum(Q, 0.0)\nif rng"),
        ("q_update", ".max()", ".max(initial=0.0)"),
    ],
    "current action": [
        ("improve_policy", "> current", "> np.maximum(current, 0.0)"),
        ("utilities_and_policy", "return", "Q = np.maximum(Q, 0.0)\nreturn"),
        ("epsilon_greedy", "if rng", "Q = np.maximum(Q, 0.0)\nif rng"),
        ("q_update", ".max()", ".max(initial=0.0)"),
    ],
}
