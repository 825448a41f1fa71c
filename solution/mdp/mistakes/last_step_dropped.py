"""Your code does not seem to learn from the last step of an episode.

That step often carries the reward that matters most.

Look at whether you reset, or skip ahead, before the update.
"""

CHANGES = {
    "either ending": [
        ("_learn", "visits[s, a] += 1", "if terminated:\n    return\nvisits[s, a] += 1"),
        ("q_learning", "_learn(", "if not truncated:\n    _learn("),
    ],
    "terminated": [
        ("_learn", "visits[s, a] += 1", "if terminated:\n    return\nvisits[s, a] += 1")
    ],
    "truncated": [("q_learning", "_learn(", "if not truncated:\n    _learn(")],
}
