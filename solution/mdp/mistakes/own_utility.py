"""Your code seems to use the utility of the state that the step starts from, U(s).

The lookahead needs U(s′), the utility of the state that it lands in.

Look at the index of U, or at the axis that U is broadcast along.
"""

CHANGES = [("action_values", "* U", "* U[:, None, None]")]
