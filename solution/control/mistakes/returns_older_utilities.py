"""Your loop seems to leave before it keeps the newest backup, and so returns the U before it.

The last backup is the best one that you have.

Look at the order of the stopping test and the assignment to U.
"""

CHANGES = [("value_iteration", "break", "U = previous\nbreak")]
