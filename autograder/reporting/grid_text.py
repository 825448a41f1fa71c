"""A figure's grids in plain ASCII, which every console and Gradescope can show."""

from collections.abc import Callable
from itertools import zip_longest

from autograder.engine.pictures import Cell, Figure, Grid

WRONG = "*"
_ARROWS = {"up": "^", "right": ">", "down": "v", "left": "<", "": ""}
_GAP = "   "
_MOST_DIGITS = 7
Writer = Callable[[float], str]


def writer_for(figure: Figure) -> Writer:
    """Writes numbers as briefly as still tells each wrong one from the expected one."""
    sheets = [[value for cell in grid.cells for value in cell.values] for grid in figure.grids]
    pairs = [
        (value.number, right.number)
        for sheet in sheets
        for value, right in zip(sheet, sheets[-1], strict=False)
        if value.wrong
    ]
    writers = [_writer(digits) for digits in range(2, _MOST_DIGITS)]
    return next((w for w in writers if all(w(a) != w(b) for a, b in pairs)), writers[-1])


def _writer(digits: int) -> Writer:
    def write(number: float) -> str:
        if isinstance(number, int):
            return str(number)
        if abs(number) >= 1e5:
            return f"{number:.{digits - 1}e}".replace("e+0", "e").replace("e+", "e")
        decimals = max(0, digits - max(0, len(str(int(abs(number)))) - 2))
        return f"{round(number, decimals) + 0.0:.{decimals}f}"

    return write


def grid_lines(figure: Figure, width: int) -> list[str]:
    """Side by side where they fit, or else one under another. Nothing if even one is too wide."""
    write = writer_for(figure)
    cells = [cell for grid in figure.grids for cell in grid.cells]
    inner = max((len(line) for cell in cells for line in _cell(cell, write, 0)), default=0)
    panels = [_panel(grid, write, max(inner, 5)) for grid in figure.grids]
    widths = [max(map(len, panel)) for panel in panels]
    if max(widths, default=0) > width:
        return []
    if sum(widths) + len(_GAP) * (len(panels) - 1) > width:
        return [line for panel in panels for line in ["", *panel]][1:]
    return [
        _GAP.join(map(str.ljust, parts, widths)).rstrip()
        for parts in zip_longest(*panels, fillvalue="")
    ]


def _panel(grid: Grid, write: Writer, inner: int) -> list[str]:
    border = "+" + ("-" * inner + "+") * len(grid.rows[0])
    lines = [grid.title, border]
    for row in grid.rows:
        boxes = [_cell(cell, write, inner) if cell else [] for cell in row]
        for level in range(max(1, *map(len, boxes))):
            parts = ([*box, *[" " * inner] * level][level] if box else "#" * inner for box in boxes)
            lines.append(f"|{'|'.join(parts)}|")
        lines.append(border)
    return lines


def _cell(cell: Cell, write: Writer, inner: int) -> list[str]:
    def line(left: str, right: str, wrong: bool) -> str:
        right += WRONG if wrong else " "
        return left + right.rjust(inner - len(left))

    arrow = f" {_ARROWS[cell.arrow]}" if cell.arrow else ""
    return [
        line(cell.label, arrow, cell.arrow_is_wrong),
        *(line(_ARROWS[v.direction], write(v.number), v.wrong) for v in cell.values),
    ]
