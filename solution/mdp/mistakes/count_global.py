"""Your code seems to base the learning rate on the number of all steps so far.

Each entry Q(s,a) has its own count, so that one first met late still learns quickly.

Look at what you pass as n.
"""

CHANGES = {
    "from 1": [("_learn", "(visits[s, a]", "(visits.sum()")],
    "from 0": [("_learn", "(visits[s, a]", "(visits.sum() - 1")],
}
