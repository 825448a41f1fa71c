"""Your code seems to store values in an array of integers, which cuts off their fractions.

Utilities and Q-values are real numbers.

Look at how you make the array: one made from whole numbers, or like the policy, holds only
integers.
"""

CHANGES = {
    "cut once": [
        ("action_values", ".sum(axis=2)", ".sum(axis=2).astype(int)"),
        ("utilities_and_policy", "max(axis=1),", "max(axis=1).astype(int),"),
        ("_start", "n_actions)),", "n_actions), int),"),
    ],
    "cut at each term": [
        ("action_values", "return", "terms ="),
        (
            "action_values",
            ".sum(axis=2)",
            "\ntotal = 0\nfor term in terms.transpose(2, 0, 1):"
            "\n    total = (total + term).astype(int)\nreturn total",
        ),
        ("utilities_and_policy", "max(axis=1),", "max(axis=1).astype(int),"),
        ("_start", "n_actions)),", "n_actions), int),"),
    ],
}
