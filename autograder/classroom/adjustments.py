"""What the lines of `--adjust` mean."""

from autograder.classroom.entries import one_line
from autograder.classroom.sheet_matching import Named
from autograder.classroom.sheets import Columns, Line, number_in
from autograder.errors import UsageError
from autograder.reporting.class_results import Adjustment, Student

COLUMNS = Columns(("points",), {"point": "points", "pts": "points", "adjustment": "points"})


def adjustment_in(line: Line) -> Adjustment:
    points = number_in(text := line.cells["points"], "points?|pts?")
    if points is None or abs(points) >= 1e6:
        raise UsageError(
            f"{line.place}: {text!r} is not a number of points. Write it as 2 or -1.5."
        )
    return Adjustment(points + 0.0, one_line(" ".join(line.cells.get("reason", "").split())))


def adjustments_of(lines: list[Named]) -> list[Adjustment]:
    """Those of one submission. A group has one score, so what each member is given counts once."""
    given: dict[Student | None, dict[Adjustment, str]] = {}
    for student, line in lines:
        own = given.setdefault(student, {})
        if (first := own.setdefault(adjustment_in(line), line.place)) != line.place:
            raise UsageError(
                f"{line.place} repeats {first}. Remove one, or give each its own reason."
            )
    shared = given.pop(None, {})
    first_member, *others = list(given.values()) or [{}]
    for other in others:
        if other.keys() != first_member.keys():
            raise UsageError(
                f"{next(iter(other.values()))} and {next(iter(first_member.values()))} adjust "
                "members of one group differently, but a group has one score. Give each member "
                "the same lines, or name just one of them."
            )
    return list(shared | first_member)
