"""One figure on its own, outside any report."""

import textwrap

from autograder.engine.pictures import Figure
from autograder.reporting.grid_text import grid_lines
from autograder.reporting.html import _templates


def as_text(figure: Figure, width: int) -> str:
    lines = grid_lines(figure, width) or ["The grid is too wide for this window. Widen it."]
    return "\n".join([*lines, *textwrap.wrap(figure.caption, min(width, 80))])


def as_html(figure: Figure) -> str:
    return _templates().get_template("drawing.html").render(figure=figure)
