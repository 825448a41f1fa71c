"""Draws traces and scripted worlds along a path, such as "0 1 T 2 0 X".

A path lists the states in turn. T ends an episode by termination, and X by truncation.
"""

from itertools import pairwise
from typing import NamedTuple

from autograder.engine.suite.dice import Dice
from autograder.rl.generators import Range, pick, step_for
from autograder.rl.worlds import ScriptedWorld


class Move(NamedTuple):
    s: int
    s_next: int
    r: float
    terminated: bool = False
    truncated: bool = False


def moves_along(dice: Dice, path: str, rewards: Range) -> list[Move]:
    """No reward is 0, so that every step leaves a mark."""
    moves: list[Move] = []
    s = None
    for word in str(path).upper().split():
        if word.isdigit():
            if s is not None:
                moves.append(Move(s, int(word), pick(dice, rewards, step_for(rewards)) or 1.0))
            s = int(word)
        elif word in ("T", "X", "TX", "XT") and moves and s is not None:
            moves[-1], s = moves[-1]._replace(terminated="T" in word, truncated="X" in word), None
        else:
            raise ValueError(f"the path has {word!r} where a state belongs, as in 0 1 T 2 0 X")
    return moves


def scripted_world(
    dice: Dice, path: str, states: int, actions: int, rewards: Range
) -> ScriptedWorld:
    moves = moves_along(dice, path, rewards)
    later_starts = [b.s for a, b in pairwise(moves) if a.terminated or a.truncated]
    script = [(move.s_next, move.r, move.terminated, move.truncated) for move in moves]
    return ScriptedWorld(states, actions, [moves[0].s, *later_starts], script)
