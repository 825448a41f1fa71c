"""Bellmark: autograded assignments that grade fairly and name the mistake."""

# Every worker imports this file, so it imports nothing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import SimpleNamespace
    from typing import Any

__version__ = "0.2.0"


def load_case(name: str, assignment: str | None = None) -> "SimpleNamespace":
    """A fresh copy of a case's arguments, as attributes: `load_case("planning-1").mdp`."""
    from autograder.engine.suite.case_lookup import load

    return load(name, assignment)


def load_function(name: str, assignment: str | None = None, *, work: str | None = None) -> "Any":
    """One of your functions, from `work`: a folder or a file. The default is student/."""
    from autograder.engine.debugging import function_in
    from autograder.engine.suite.case_lookup import assignment_nearby

    return function_in(assignment_nearby(assignment), name, work)


def replay(
    check: str, case: str | None = None, assignment: str | None = None, *, work: str | None = None
) -> "Any":
    """Repeats a function's graded calls here, up to this case, and gives the last one's answer.

    It seeds `random`, numpy and `os.urandom` as grading does, for the rest of this Python's life.
    """
    from autograder.engine import debugging
    from autograder.engine.suite.case_lookup import assignment_nearby

    return debugging.replay(assignment_nearby(assignment), check, case, work)
