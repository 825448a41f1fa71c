"""Puzzles: here the algorithm is fixed, and you design the problem.

Each of the first five returns (gamma, slip, living) for this grid, chosen so that the optimal
policy behaves as its docstring asks. All three numbers are multiples of 0.1:

    . . . . . .       S  the start                 gamma    0.1 to 0.9
    . # # . # .       N  the near exit, +2         slip     0 to 0.5
    . # . N # F       F  the far exit, +12         living   −3 to 3
    S . . . . .       X  the pit, −15
    X X X X X X       #  a wall

The route is where the policy leads from S if no move slips. It goes "the long way" if it
touches the top row, and "by the edge" if it does not.
"""

from __future__ import annotations

from typing import Any

Setting = tuple[float, float, float]  # gamma, slip, living


def near_by_the_edge() -> Setting:
    """The route ends at N, and runs by the edge of the pit."""
    # BEGIN SOLUTION
    return 0.3, 0.0, 0.0
    # END SOLUTION


def near_the_long_way() -> Setting:
    """The route ends at N, and goes the long way."""
    # BEGIN SOLUTION
    return 0.4, 0.2, -1.0
    # END SOLUTION


def far_by_the_edge() -> Setting:
    """The route ends at F, and runs by the edge of the pit."""
    # BEGIN SOLUTION
    return 0.9, 0.0, -0.1
    # END SOLUTION


def far_the_long_way() -> Setting:
    """The route ends at F, and goes the long way."""
    # BEGIN SOLUTION
    return 0.9, 0.3, 0.0
    # END SOLUTION


def never_leaves() -> Setting:
    """The route never reaches N, F or the pit."""
    # BEGIN SOLUTION
    return 0.9, 0.0, 2.0
    # END SOLUTION


def counterexample() -> dict[str, Any]:
    """An MDP on which hasty policy iteration stops at a policy that is not optimal.

    From your Π_0 and U_0 = 0, it repeats for i = 1, 2, ...

        U_i = one evaluation sweep of Π_(i−1), from U_(i−1)
        Π_i = greedy for U_i; an action stays unless another is strictly better

    and stops as soon as Π_i = Π_(i−1). Return the MDP with your working, in this form. (This
    one is no answer: the policy that it stops at is optimal.)

        {
            "P": [[[1, 0], [0, 1]], [[0, 1], [0, 1]]],   # [s][a][s′]
            "R": [[[1, 0], [0, 4]], [[0, 0], [0, 0]]],   # [s][a][s′]
            "gamma": 0.5,
            "policies": [[0, 0], [1, 0], [1, 0]],        # Π_0, Π_1, ... up to the stop
            "utilities": [[1, 0], [4, 0]],               # U_1, U_2, ... up to the stop
            "value": [4, 0],                             # U^Π of the last policy
        }
    """
    # BEGIN SOLUTION
    # Moving to state 1 forgoes a reward of 1 once, and then earns 2 for ever. One sweep sees
    # only the first of those: 0 + 0.9 × 2 is less than 1 + 0.9 × 1.
    return {
        "P": [[[1, 0], [0, 1]], [[0, 1], [0, 1]]],
        "R": [[[1, 0], [0, 0]], [[0, 2], [0, 2]]],
        "gamma": 0.9,
        "policies": [[0, 0], [0, 0]],
        "utilities": [[1, 2]],
        "value": [10, 20],
    }
    # END SOLUTION
