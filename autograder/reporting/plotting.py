"""Where a chart's marks go, and how deep a heat map's colours are."""

import math
from typing import NamedTuple

from autograder.engine.pictures import Cell, Chart, Figure, Grid

WIDTH, HEIGHT = 380, 230
LEFT, RIGHT, TOP, BOTTOM = 48, 368, 10, 192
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
    kin = [other for g in figure.grids if g.scale == grid.scale for other in g.cells]
    sound = [other for other in kin if not other.wrong]  # a wild answer would pale the rest
    largest = max((abs(_greatest(other)) for other in sound), default=0)
    return round(max(-1, min(_greatest(cell) / largest, 1)), 2) if largest else 0


def _greatest(cell: Cell) -> float:
    return max((value.number for value in cell.values), default=0)
