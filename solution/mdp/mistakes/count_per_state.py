"""Your code seems to count the visits to s, whichever action was taken.

Each entry Q(s,a) has its own count, so that a seldom tried action still learns quickly.

Look at the shape of your table of counts.
"""

CHANGES = [("_learn", "(visits[s, a]", "(visits[s].sum()")]
