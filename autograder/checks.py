"""What an assignment's suites, symptoms and case recipes import."""

from autograder.engine.calls.proxies import run_script
from autograder.engine.diagnosis.evidence import Evidence, Suspect, symptom
from autograder.engine.suite.comparing import expect_close
from autograder.engine.suite.dice import Dice, Redraw
from autograder.engine.suite.expect import (
    TOLERANCE,
    NoAnswer,
    Wrong,
    as_array,
    as_pair,
    tolerance_for,
)
from autograder.engine.suite.marks import again, cases, catches, time_budget
from autograder.engine.suite.provided_modules import provided_path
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
    "catches",
    "expect_close",
    "provided_path",
    "run_script",
    "show_number",
    "symptom",
    "time_budget",
    "tolerance_for",
]
