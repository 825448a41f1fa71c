"""Your update seems to move every weight by the same amount.

A weight's share of the blame is its feature: one whose feature is 0 had no part in Q(s,a).

Look for the factor φ(s,a).
"""

CHANGES = [("linear_update", "* features[s, a]", "")]
