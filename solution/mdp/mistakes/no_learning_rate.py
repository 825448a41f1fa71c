"""Your update seems to replace Q(s,a) by the target.

One step is a noisy sample, so the lecture moves only a fraction α of the way towards it.

Look at where α is used, and at whether it can be 1.
"""

CHANGES = [("q_update", "+ alpha", "+ 1")]
