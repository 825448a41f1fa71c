"""Pictures as plain data. An assignment says what they hold, and `reporting` lays them out."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


class Value(NamedTuple):
    number: float
    direction: str = ""  # up, right, down or left, if the number belongs to one
    wrong: bool = False


class Cell(NamedTuple):
    label: str
    values: tuple[Value, ...] = ()
    arrow: str = ""  # a direction
    arrow_is_wrong: bool = False

    @property
    def wrong(self) -> bool:
        return self.arrow_is_wrong or any(value.wrong for value in self.values)


class Grid(NamedTuple):
    """A heat map. None stands for a wall. A figure's grids with one `scale` share their colours."""

    title: str
    rows: list[list[Cell | None]]
    scale: str = ""

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row if cell]


class Series(NamedTuple):
    """Values at x = 1, 2, and so on. Series with one label share a colour."""

    label: str
    values: Sequence[float]
    style: Literal["line", "dots", "dashed"] = "line"


class Chart(NamedTuple):
    title: str
    x_label: str
    series: list[Series]


class Figure(NamedTuple):
    """Where grids mark wrong cells, the last grid holds what was expected."""

    title: str
    caption: str
    panels: Sequence[Grid | Chart] = ()

    @property
    def grids(self) -> list[Grid]:
        return [panel for panel in self.panels if isinstance(panel, Grid)]


def figure_of(arguments: dict[str, Any], facts: dict[str, Any]) -> Figure | None:
    """An argument with a `figure` method draws its case or, given facts, a wrong answer to it."""
    artists = (value for value in arguments.values() if hasattr(type(value), "figure"))
    return next(filter(None, (artist.figure(arguments, facts) for artist in artists)), None)


def figure(function: str) -> Callable[[F], F]:
    """Marks a function in public/figures.py that draws what the student's `function` does.

    It takes `student`, `reference` and `cases`, which gives the public cases of a set by name.
    It returns a caption and the panels, or None. Its docstring is the title.
    """

    def mark(draw: F) -> F:
        vars(draw)["__figure_of__"] = function
        return draw

    return mark
