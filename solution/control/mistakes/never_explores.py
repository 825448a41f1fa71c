"""Your agent seems always to take its best action.

With probability ε it should draw from all the actions. That holds in `average_return` too: what
exploring costs is the very thing that it measures.

Look at whether `epsilon` reaches the place where the action is chosen.
"""

CHANGES = [("choose_action", "< epsilon", "< 0")]
