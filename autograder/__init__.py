"""Bellmark: autograded assignments that grade fairly and name the mistake."""

# Every worker imports this file, so it imports nothing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import SimpleNamespace

__version__ = "0.2.0"


def load_case(name: str, assignment: str | None = None) -> "SimpleNamespace":
    """A fresh copy of a case's arguments, as attributes: `load_case("planning-1").mdp`."""
    from autograder.engine.suite.case_lookup import load

    return load(name, assignment)
