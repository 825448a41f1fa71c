"""Slippery grid worlds, drawn as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from autograder.rl.layouts import CLIFF, MOVES, OPEN, START, WALL, cells_of
from autograder.rl.mdp import MDP
from autograder.rl.tables import from_outcomes, require_size

EXITS = {"G": 1.0, "X": -1.0}


def grid_mdp(
    layout: str | Sequence[str],
    gamma: float,
    slip: float = 0.2,
    living: float = -0.04,
    exits: Mapping[str, float] = EXITS,
    fall: float = -100.0,
) -> MDP:
    """A move goes to each side with probability slip / 2, and stays put at a wall or an edge.

    Entering an exit pays its reward and ends the episode. Entering a cliff pays `fall` and leads
    to the start. Every other move pays `living`.
    """
    exits = {str(mark).upper(): float(reward) for mark, reward in exits.items()}
    rows = _rows(layout, {OPEN, START, CLIFF, WALL, *exits})
    if not 0 <= slip <= 1:
        raise ValueError(f"slip is {slip}, but must be from 0 to 1")
    states = {cell: s for s, cell in enumerate(cells_of(rows))}
    require_size(len(states), len(MOVES))
    moves = list(MOVES.values())

    def outcome(cell: tuple[int, int], move: tuple[int, int]) -> tuple[int, float, bool]:
        target = (cell[0] + move[0], cell[1] + move[1])
        target = target if target in states else cell
        mark = rows[target[0]][target[1]]
        if mark == CLIFF:
            return start_of(rows), fall, False
        return states[target], exits.get(mark, living), mark in exits

    table = [
        [
            [(p, *outcome(cell, moves[(a + turn) % 4])) for turn, p in _turns(slip) if p]
            for a in range(len(moves))
        ]
        for cell in states
    ]
    mdp = from_outcomes(table, gamma)
    mdp.layout = rows
    return mdp


def _turns(slip: float) -> list[tuple[int, float]]:
    return [(0, 1 - slip), (-1, slip / 2), (1, slip / 2)]


def start_of(layout: Sequence[str]) -> int:
    marks = "".join(layout).replace(WALL, "")
    if marks.count(START) != 1:
        raise ValueError(f"the layout needs exactly one start, marked {START}")
    return marks.index(START)


def draw_route(mdp: MDP, policy: Any) -> str:
    """The grid, with an arrow in each cell that the policy passes if no move slips."""
    picture, cells = [list(row) for row in mdp.layout], cells_of(mdp.layout)
    row, column = cells[start_of(mdp.layout)]
    while (row, column) in cells and picture[row][column] in (OPEN, START):
        action = int(policy[cells.index((row, column))])
        picture[row][column] = "^>v<"[action]
        down, right = list(MOVES.values())[action]
        row, column = row + down, column + right
    return "\n".join(" ".join(row) for row in picture)


def _rows(layout: str | Sequence[str], marks: set[str]) -> list[str]:
    lines = layout.splitlines() if isinstance(layout, str) else list(layout)
    if not all(isinstance(line, str) for line in lines):
        raise ValueError('each row of the layout must be text; put quotes around it, as in "#..G"')
    rows = [row for line in lines if (row := "".join(line.upper().split()))]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(
                f"layout row {number} has {len(row)} cells, and row 1 has {len(rows[0])}"
            )
        if unknown := set(row) - marks:
            known = " ".join(sorted(marks))
            raise ValueError(f"layout row {number} has {min(unknown)!r}; the marks are {known}")
    return rows
