"""A course of one function, `double`, for trying what authors may write in a suite."""

import textwrap

from small_class import write_files

from autograder.authoring.regen import regenerate
from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import Submission
from autograder.parallel import no_progress

HEADER = (
    "import unittest, pytest, numpy as np; from autograder.checks import *; "
    "from gradescope_utils.autograder_utils.decorators import *\n"
)
SOLUTION = "def double(x):\n    # BEGIN SOLUTION\n    return 2 * x\n    # END SOLUTION\n"
WRONG_AT_3 = "def double(x):\n    return 0 if x == 3 else 2 * x\n"
CASES = "cases: {numbers: [{x: 1}, {x: 3}]}\n"
RECIPES = "def numbers(dice, reference, x):\n    return {'x': x}\n"


def write_course(folder, public, hidden=None, hidden_points=0, cases=False, **others):
    suites = {"public/test_a": public, "hidden/test_b": hidden} | others
    files = {
        f"assignments/a/{name}.py": HEADER + textwrap.dedent(text).lstrip("\n")
        for name, text in suites.items()
        if text is not None
    }
    files["solution/a/m.py"] = SOLUTION
    files["assignments/a/recipes.py"] = RECIPES
    files["assignments/a/assignment.yaml"] = (
        "format: 1\ntitle: A\nfiles: {m.py: [double]}\n"
        f"points: {{public: 4, hidden: {hidden_points}}}\n{CASES if cases is True else cases or ''}"
    )
    write_files(folder, files)
    if cases:
        regenerate(load_assignment("a", folder), {}, no_progress, certify=False)
    return load_assignment("a", folder)


def reports(assignment, *sources):
    """One grader takes them all in turn, as it does in a batch."""
    submissions = [Submission.of_sources({"m": source}) for source in sources]
    return with_grader(
        assignment, lambda grader: [grader.grade(s, trusted=True) for s in submissions], hidden=True
    )
