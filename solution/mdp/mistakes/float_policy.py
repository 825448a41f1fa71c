"""After one iteration your policy holds floats, such as 1.0, and a float cannot be an index.

They come from the improvement step. The line that raises only uses the policy that it was given.

Look at how `improve_policy`, or your loop's own improvement, makes its array: `np.zeros(S)` holds
floats, and `np.zeros(S, dtype=int)` integers.
"""

CHANGES = [("improve_policy", "argmax(axis=1),", "argmax(axis=1).astype(float),")]
