"""Draws traces and scripted worlds along a path, such as "0 1 T 2 0 X".

A path lists the states in turn. T ends an episode by termination, and X by truncation.
"""

from collections.abc import Sequence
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


def random_path(dice: Dice, steps: int, states: int, endings: Sequence[str]) -> str:
    """After each step comes one of `endings`: T, X, TX or nothing."""
    ends = [dice.choice(endings) for _ in range(steps)]
    visits = [f"{dice.integer(states)} {end} {dice.integer(states) if end else ''}" for end in ends]
    return " ".join(["0", *visits])


def moves_along(dice: Dice, path: str, rewards: float | Range) -> list[Move]:
    """No reward that is drawn is 0, so that every step leaves a mark."""
    moves: list[Move] = []
    s = None
    for word in str(path).upper().split():
        if word.isdigit():
            if s is not None:
                r = pick(dice, rewards, step_for(rewards))
                moves.append(Move(s, int(word), r or float(rewards != 0)))
            s = int(word)
        elif word in ("T", "X", "TX", "XT") and moves and s is not None:
            moves[-1], s = moves[-1]._replace(terminated="T" in word, truncated="X" in word), None
        else:
            raise ValueError(f"the path has {word!r} where a state belongs, as in 0 1 T 2 0 X")
    return moves


def scripted_world(
    dice: Dice, path: str, states: int, actions: int, rewards: float | Range
) -> ScriptedWorld:
    moves = moves_along(dice, path, rewards)
    later_starts = [b.s for a, b in pairwise(moves) if a.terminated or a.truncated]
    script = [(move.s_next, move.r, move.terminated, move.truncated) for move in moves]
    return ScriptedWorld(states, actions, [moves[0].s, *later_starts], script)
