"""Finding a recorded case by the name that a report gave it."""

import difflib
import sys
from pathlib import Path
from types import SimpleNamespace

from autograder.course.layout import PHASES, Assignment, Phase, find_course, load_assignment
from autograder.engine.suite.case import Case
from autograder.engine.suite.record import Record
from autograder.errors import UsageError
from autograder.sandbox.packing import copy_of


def case_sets(assignment: Assignment, phase: Phase) -> dict[str, list[Case]]:
    record = Record(assignment, phase)
    return {name: record.cases(name) for name in record.names("case")}


def find_case(assignment: Assignment, name: str) -> Case:
    """A hidden case is found only by its whole name, and only where the staff's files are."""
    wanted = _spelling(name)
    public: list[str] = []
    for phase in PHASES:
        cases = [case for cases in case_sets(assignment, phase).values() for case in cases]
        public = public or [case.name for case in cases]
        for matches in (lambda c: c.name == name, lambda c: _spelling(c.name) == wanted):
            if case := next(filter(matches, cases), None):
                return case
    if wanted.startswith("hidden-") and not assignment.suite("hidden").is_dir():
        raise UsageError(f"{name} is a hidden case: only the course staff have those.")
    close = difflib.get_close_matches(wanted, public, 1)
    advice = f" Did you mean {close[0]}?" if close else ""
    raise UsageError(
        f"The assignment {assignment.name} has no case {name}.{advice} "
        f"`{assignment.command('show')}` lists them."
    )


def _spelling(name: str) -> str:
    return "-".join(name.lower().replace("_", " ").split())


def load(name: str, assignment_name: str | None) -> SimpleNamespace:
    arguments = find_case(assignment_nearby(assignment_name), name).arguments
    return SimpleNamespace(**copy_of(arguments))  # writable, as a worker's copies are


def assignment_nearby(name: str | None) -> Assignment:
    """A debugger may run a student's file from any working folder."""
    script = getattr(sys.modules["__main__"], "__file__", ".")
    for start in (Path.cwd(), Path(script)):
        try:
            course = find_course(start)
        except UsageError:
            continue
        return load_assignment(name, course)
    raise UsageError(
        "load_case needs the handout's folder, which is out of reach during grading. Call it "
        'under `if __name__ == "__main__":`, and run that file from the handout\'s folder.'
    )
