"""What pytest raised about a suite, as an error that names the author's file and the remedy."""

import traceback
from pathlib import Path

import pytest

from autograder.course.layout import Assignment
from autograder.errors import CourseError, UsageError


def broken_suite(assignment: Assignment, path: Path, error: BaseException) -> BaseException:
    """Names the deepest line in the assignment's own files."""
    while type(error).__module__.startswith("_pytest.") and error.__cause__:
        error = error.__cause__
    if isinstance(error, UsageError):
        return error
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((str(error.filename), error.lineno))
    own = [
        f"{file}, line {line}"
        for file, line in places
        if Path(file).is_relative_to(assignment.folder)
    ]
    remedy = "Mend the suite"
    if isinstance(error, ModuleNotFoundError):
        remedy = (
            "A check reaches the submission through its `student` argument, and a file beside it "
            "with `from . import NAME`. Anything else must be installed"
        )
    reason = str(getattr(error, "msg", None) or error).rstrip(".")
    return CourseError(f"{[path, *own][-1]}: {type(error).__name__}: {reason}. {remedy}.")


def unknown_argument(
    assignment: Assignment, check: str, item: pytest.Function, name: str
) -> CourseError:
    mark = item.get_closest_marker("bellmark_cases")
    fields = f" ({', '.join(mark.args[0][0].arguments)})" if mark else ""
    return CourseError(
        f"{assignment.folder / check} takes `{name}`, which is neither a "
        f"fixture nor part of its cases{fields}. Correct the name, or its @cases. "
        f"If a recipe has changed, run `{assignment.command('regen --update')}`."
    )
