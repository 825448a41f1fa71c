"""Your update seems to swap α and 1 − α.

α is the weight of the new target, and the old value keeps the rest. As α falls, Q should move less,
not more.

Look at which term each weight multiplies.
"""

CHANGES = [("q_update", "+ alpha", "+ (1 - alpha)")]
