"""Where a chart's marks go, and how deep a heat map's colours are."""

import math
from typing import NamedTuple

from autograder.engine.pictures import Cell, Chart, Figure, Grid
from autograder.engine.text import listing

WIDTH, HEIGHT = 340, 230
LEFT, RIGHT, TOP, BOTTOM = 58, 320, 10, 188
_LARGEST = 1e300  # beyond this, a difference could overflow


class Mark(NamedTuple):
    label: str
    style: str
    colour: int
    points: list[tuple[float, float]]


class Plot(NamedTuple):
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    marks: list[Mark]


class ColourKey(NamedTuple):
    grids: str  # their titles, where the figure has others with another scale
    meaning: str  # what of a cell its colour shows
    swatches: list[tuple[float, float]]  # a value and its shade


def plot(chart: Chart) -> Plot:
    """Values that are not finite are left out."""
    lines = [
        [
            (x, max(-_LARGEST, min(y, _LARGEST)))
            for x, y in enumerate(s.values, 1)
            if math.isfinite(y)
        ]
        for s in chart.series
    ]
    heights = [y for line in lines for _, y in line] or [0.0]
    last = max([2, *(len(series.values) for series in chart.series)])
    is_count = all(isinstance(y, int) for y in heights)
    levels = _ticks(min(heights), max(heights), is_count)

    def across(x: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * x / last, 1)

    def up(y: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * ((y - levels[0]) / (levels[-1] - levels[0])), 1)

    labels = list(dict.fromkeys(series.label for series in chart.series))
    return Plot(
        [(across(x), f"{x:g}") for x in _ticks(0, last, True) if x <= last],
        [(up(y), f"{y + 0.0:.4g}".replace("e+", "e")) for y in levels],
        [
            Mark(s.label, s.style, labels.index(s.label), [(across(x), up(y)) for x, y in line])
            for s, line in zip(chart.series, lines, strict=True)
        ],
    )


def _ticks(low: float, high: float, whole: bool) -> list[float]:
    """A few round numbers that reach from low to high."""
    if high - low <= 1e-3 * max(abs(low), abs(high), 1e-9):  # too flat for the labels to differ
        spread = max(abs(low) / 10, 1)
        low, high = low - spread, high + spread
    rough = max((high - low) / 5, whole)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [step * k for k in range(math.floor(low / step), math.ceil(high / step) + 1)]


def shade(cell: Cell, grid: Grid, figure: Figure) -> float:
    """From -1 to 1: the cell's greatest value, against the largest on the same scale."""
    largest = max(map(abs, _range_of(grid.scale, figure)))
    return round(max(-1, min(_greatest(cell) / largest, 1)), 2) if largest else 0


def colour_keys(figure: Figure) -> list[ColourKey]:
    """One for each scale that colours anything."""
    keys = []
    scales = dict.fromkeys(grid.scale for grid in figure.grids)
    for scale in scales:
        grids = [grid for grid in figure.grids if grid.scale == scale]
        low, high = _range_of(scale, figure)
        if largest := max(-low, high):
            swatches = [(value, value / largest) for value in dict.fromkeys([low, 0, high])]
            several = any(cell.values[1:] for grid in grids for cell in grid.cells)
            title = listing([f"“{grid.title}”" for grid in grids]) if len(scales) > 1 else ""
            keys.append(ColourKey(title, "greatest value" if several else "value", swatches))
    return keys


def _range_of(scale: str, figure: Figure) -> tuple[float, float]:
    """Takes in 0, and leaves out wrong cells: a wild answer would pale the rest."""
    cells = [cell for grid in figure.grids if grid.scale == scale for cell in grid.cells]
    values = [0, *(_greatest(cell) for cell in cells if not cell.wrong)]
    return min(values), max(values)


def _greatest(cell: Cell) -> float:
    return max((value.number for value in cell.values), default=0)
