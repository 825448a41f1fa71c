"""Your update seems to use the index of the best next action where its value belongs.

The target needs what that action is worth.

Look at how you get the maximum at s′: argmax tells you which, not how much.
"""

CHANGES = {
    "first best": [("q_update", ".max()", ".argmax()")],
    "last best": [("q_update", ".max()", ".argsort(kind='stable')[-1]")],
}
