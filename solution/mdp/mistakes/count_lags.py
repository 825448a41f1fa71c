"""Your count n seems to leave the present visit out.

The first visit has n = 1. With n = 0, α would be 1, and the first sample would replace Q(s,a)
outright.

Look at whether you count the visit before or after you work out α.
"""

CHANGES = [("learning_rate", "+ n", "+ n - 1")]
