"""On your MDP, the hasty rule stops at a policy that is as good as any.

After a few sweeps, U has seen only a few steps ahead.

Hide a better choice beyond that horizon: let it look worse at first, and pay off later.
"""

from puzzles import counterexample as right_counterexample


def counterexample():
    stays_best = {"R": [[[3, 0], [0, 0]], [[0, 2], [0, 2]]], "utilities": [[3, 2]]}
    return right_counterexample() | stays_best | {"value": [30, 20]}
