"""Draws the figures of an assignment's public/figures.py, from calls to a confined submission."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.engine.calls.context import Context
from autograder.engine.grader import Grader
from autograder.engine.pictures import Figure
from autograder.engine.report import Report, Row
from autograder.engine.submission.submission import Submission
from autograder.engine.text import printable
from autograder.errors import CourseError, UsageError

_NOT_WORTH_CALLING = {
    "todo": "This is drawn once {} is written.",
    "missing": "This is drawn once {} is written.",
    "timeout": "This is drawn once {} finishes in time.",
}


def draw_figures(
    grader: Grader, submission: Submission, report: Report, trusted: bool
) -> list[Figure]:
    """For the functions in the report, on public cases only. No figure changes a score."""
    session, path = grader.session, grader.assignment.suite("public") / "figures.py"
    if not path.exists():
        return []
    suite, graded = session.suites["public"], report.by_function()
    student = grader.student_for(submission, trusted)
    try:
        with np.errstate(all="ignore"):
            given = (*suite.proxies, suite.record.cases)
            figures = [
                _draw(draw, given, graded[draw.__figure_of__], Context(student, suite.reference))
                for draw in list(vars(session.import_beside_suite("figures")).values())
                if getattr(draw, "__figure_of__", None) in graded
            ]
    except UsageError:
        raise
    except Exception as error:
        raise CourseError(f"{path}: {type(error).__name__}: {error}. Mend that file.") from error
    finally:
        student.close()
    return [figure for figure in figures if figure]


def _draw(
    draw: Callable[..., Any], given: tuple[Any, ...], rows: list[Row], context: Context
) -> Figure | None:
    title = (inspect.getdoc(draw) or draw.__name__).splitlines()[0].removesuffix(".")
    for row in rows:
        if row.phase == "public" and row.outcome in _NOT_WORTH_CALLING:
            return Figure(title, _NOT_WORTH_CALLING[row.outcome].format(row.function))
    try:
        with context:
            drawn = draw(*given)
    except (Exception, SystemExit) as error:
        failure = context.failure(error)
        if not (failure or isinstance(error, AssertionError)):
            raise
        reason = printable((failure.message if failure else str(error))[:600])
        return Figure(title, f"This cannot be drawn until {rows[0].function} works. {reason}")
    return Figure(title, *drawn) if drawn else None
