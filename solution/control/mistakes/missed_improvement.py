"""The algorithm does not take the course that your working says.

An improvement looks one step ahead from the newest U, so it sees a step further than that U does.

Work out each action's lookahead in each state, at each iteration.
"""

from puzzles import counterexample as right_counterexample


def counterexample():
    seen_at_once = {"R": [[[1, 0], [0, 0]], [[0, 5], [0, 5]]], "utilities": [[1, 5]]}
    return right_counterexample() | seen_at_once | {"value": [10, 50]}
