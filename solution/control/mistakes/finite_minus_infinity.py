"""Your search for the best value seems to start from a large negative number.

Values can lie below any number that you pick.

Start from `-np.inf` or from the first action's value, or let `max` do the search.
"""

CONSTANTS = (-1e9, -1e10, -1e6, -999999, -99999, -9999, -1000)
CHANGES = [("bellman_backup", "axis=1", "axis=1, initial=CONSTANT")]
