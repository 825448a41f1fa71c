"""Your search for the best value seems to start from 0.

Where every action is worth less than nothing, the best of them is still negative.

Look at what your running maximum holds before the first action. Start from that action's value.
"""

CHANGES = [
    ("bellman_backup", "axis=1", "axis=1, initial=0"),
    ("_error", ".max()", ".max(initial=0)"),
]
