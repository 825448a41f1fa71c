"""Your code seems to use a learning rate that never changes.

α should fall with the visits to (s,a), so that the noise averages out.

Look for a number written where α belongs, or for a count that does not grow.
"""

CONSTANTS = (0.1, 0.01, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
CHANGES = {
    "number": [
        ("learning_rate", "c / (c + n)", "CONSTANT"),
        ("q_update", "+ alpha", "+ CONSTANT"),
    ],
    "count stuck at 1": [("learning_rate", "+ n", "+ 1")],
}
