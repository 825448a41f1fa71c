"""Your code seems to use a constant in place of the γ that it is given.

Each problem has its own discount.

Look for a number written where γ belongs, or for a helper with a default γ that you call without
passing it.
"""

CONSTANTS = (0.9, 0.99, 0.95, 0.8, 0.7, 0.6, 0.5, 0.35, 0.2, 0.05)
CHANGES = [
    ("action_values", "+ mdp.gamma", "+ CONSTANT"),
    ("q_update", "+ gamma", "+ CONSTANT"),
]
