"""The text that a grid world is drawn from: one text a row, and one mark a cell."""

WALL, OPEN, START, CLIFF = "#", ".", "S", "C"
# A grid's actions, in order, as (rows down, columns right).
MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


def cells_of(layout: list[str]) -> list[tuple[int, int]]:
    """The (row, column) of each state."""
    return [(r, c) for r, row in enumerate(layout) for c, mark in enumerate(row) if mark != WALL]
