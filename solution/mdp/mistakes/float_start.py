"""Your own starting policy holds floats, such as 0.0, and a float cannot be an index.

The line that raises only uses the policy that it was given.

Look at what `policy_iteration` does when `policy` is None: `np.zeros(S)` holds floats, and
`np.zeros(S, dtype=int)` integers.
"""

CHANGES = [("policy_iteration", "size=mdp.n_states)", "size=mdp.n_states).astype(float)")]
