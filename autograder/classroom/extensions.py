"""What the lines of `--extensions` mean."""

from datetime import datetime, tzinfo
from typing import NamedTuple

from autograder.classroom.dates import order_of, read_moment
from autograder.classroom.sheets import Columns, Line, number_in
from autograder.errors import UsageError

COLUMNS = Columns(
    ("due", "days", "submitted"),
    {
        "duedate": "due", "newduedate": "due", "deadline": "due", "extradays": "days",
        "extensiondays": "days", "submittedat": "submitted",
    },
)  # fmt: skip
_DATES = ("due", "submitted")


class Extension(NamedTuple):
    place: str  # the file and line
    due: datetime | None = None
    days: float | None = None
    submitted: datetime | None = None


def extensions_in(lines: list[Line], zone: tzinfo | None) -> dict[str, Extension]:
    """By place."""
    order = order_of(cells[column] for _, cells in lines for column in _DATES if column in cells)
    extensions = {}
    for place, cells in lines:
        if "due" in cells and "days" in cells:
            raise UsageError(f"{place} has both `due` and `days`. Keep one.")
        due, submitted = (
            read_moment(cells[column], zone, place, order) if column in cells else None
            for column in _DATES
        )
        days = _days(cells["days"], place) if "days" in cells else None
        extensions[place] = Extension(place, due, days, submitted)
    return extensions


def _days(text: str, place: str) -> float:
    days = number_in(text, "d|days?")
    if days is None or not 0 <= days < 1000:
        raise UsageError(f"{place}: {text!r} is not a number of days. Write it as 2 or 0.5.")
    return days
