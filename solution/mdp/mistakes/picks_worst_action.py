"""Your code seems to take the lowest value where the highest is wanted.

These are rewards, not costs: the best action has the greatest value.

Look for a minimum, or for a comparison that points the wrong way.
"""

CHANGES = {
    "value and action": [
        ("improve_policy", "action_values(mdp, U)", "-action_values(mdp, U)"),
        ("epsilon_greedy", ".argmax()", ".argmin()"),
        ("q_update", ".max()", ".min()"),
        ("utilities_and_policy", ".max", ".min"),
        ("utilities_and_policy", ".argmax", ".argmin"),
    ],
    "action": [
        ("improve_policy", "action_values(mdp, U)", "-action_values(mdp, U)"),
        ("epsilon_greedy", ".argmax()", ".argmin()"),
        ("q_update", ".max()", ".min()"),
        ("utilities_and_policy", ".argmax", ".argmin"),
    ],
    "value": [
        ("improve_policy", "action_values(mdp, U)", "-action_values(mdp, U)"),
        ("epsilon_greedy", ".argmax()", ".argmin()"),
        ("q_update", ".max()", ".min()"),
        ("utilities_and_policy", ".max", ".min"),
    ],
}
