"""Your update seems to add α times the whole target to Q(s,a).

It should add α times the difference between the target and the present Q(s,a). Otherwise Q piles up
and never settles.

Look at what is inside the brackets that α multiplies.
"""

CHANGES = [("q_update", "- Q[s, a]", "")]
