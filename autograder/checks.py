"""What an assignment's suites, symptoms and case recipes import."""

from autograder.engine.diagnosis.evidence import Evidence, Suspect, symptom
from autograder.engine.suite.dice import Dice, Redraw
from autograder.engine.suite.expect import (
    TOLERANCE,
    NoAnswer,
    Wrong,
    as_array,
    as_pair,
    expect_close,
    tolerance_for,
)
from autograder.engine.suite.marks import again, cases
from autograder.engine.text import number as show_number

__all__ = [
    "TOLERANCE",
    "Dice",
    "Evidence",
    "NoAnswer",
    "Redraw",
    "Suspect",
    "Wrong",
    "again",
    "as_array",
    "as_pair",
    "cases",
    "expect_close",
    "show_number",
    "symptom",
    "tolerance_for",
]
