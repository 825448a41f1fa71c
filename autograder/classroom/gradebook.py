"""A class's scores as CSV: for a spreadsheet, and for Canvas's import."""

import csv
import io
import re
from collections.abc import Iterable

from autograder.classroom.people import plain_id
from autograder.reporting.class_results import ClassResults, Student, figure

_BEFORE = ("submission", "name", "email", "sid", "raw_score", "score", "max_score")
_AFTER = ("mistakes", "late_days", "old_score", "notes", "adjustment", "attention")
_CANVAS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
_MAX_CELL = 32_000  # Excel breaks the row at 32,767 characters
# Where Excel is set to split lines at semicolons, a cell starts after each of those too.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[\s"]{0,20}[-=+@])')

Cell = str | float | None


def grades_csv(results: ClassResults) -> bytes:
    functions = list(results.max_points)
    columns = [f"{name}()" if name in _BEFORE + _AFTER else name for name in functions]
    rows: Iterable[list[Cell]] = (
        [
            standing.submission, student.name, student.email, student.sid,
            standing.marks.raw_score, standing.score, results.max_score,
            *map(standing.marks.points.get, functions),
            " ".join(standing.marks.mistakes), standing.late_days, standing.old_score,
            " ".join(" ".join(standing.notes).split()),
            standing.adjustment, " ".join(standing.attention),
        ]
        for standing in results.standings
        for student in standing.students
    )  # fmt: skip
    # Excel takes a file for UTF-8 only by its byte-order mark.
    return _table([[*_BEFORE, *columns, *_AFTER], *rows]).encode("utf-8-sig")


def canvas_scores(results: ClassResults) -> dict[Student, float | None]:
    """Those that are safe to import."""
    scores: dict[Student, float | None] = {}
    for standing in results.standings:
        members = {plain_id(s.sid): s for s in standing.students}  # one may be listed twice
        scores |= {s: standing.score for s in members.values() if not standing.held_back(s)}
    return scores


def canvas_csv(title: str, scores: dict[Student, float | None]) -> bytes:
    rows: Iterable[list[Cell]] = (
        [student.name, student.canvas_id, "" if student.canvas_id else student.sid, "", "", score]
        for student, score in scores.items()
    )
    return _table([[*_CANVAS, title], *rows]).encode()


def _table(rows: list[list[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Cell) -> str:
    if not isinstance(value, str):
        return figure(value)
    return _FORMULA_START.sub("'", value[:_MAX_CELL])
