"""Your code seems to leave the current action for one that is only as good.

The lecture changes an action only for a strictly better one. Otherwise the policy can flip between
equals, and the loop may never see it hold.

Look at how you compare the best action with the current one.
"""

CHANGES = [("improve_policy", "> current", ">= current")]
