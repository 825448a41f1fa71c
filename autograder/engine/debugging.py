"""Runs a student's own code in their own Python, as a report's debugging lines ask."""

import functools
import importlib.util
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from autograder.course.layout import Assignment
from autograder.engine.submission.submission import read_submission
from autograder.errors import UsageError


def function_in(assignment: Assignment, name: str, work: str | None) -> Any:
    """Imports the file that grading would take it from. Code in a notebook is already running."""
    manifest = assignment.manifest
    file = manifest.file_of(name) if name in manifest.functions else None
    for each in [file] if file else manifest.files:
        if hasattr(module := _module(assignment, each, work), name):
            return getattr(module, name)
    raise UsageError(f"Your code has no {name}. In a notebook, run its cell first.")


def _module(assignment: Assignment, file: str, work: str | None) -> Any:
    if work == "__main__":
        return sys.modules[work]
    place = Path(work) if work else assignment.course / "student"
    submission = read_submission(place, assignment)
    if file in submission.problems:
        raise UsageError(submission.problems[file])
    path = ((place if place.is_dir() else place.parent) / submission.paths[file]).resolve()
    if path.suffix != ".py" or not path.is_file():
        raise UsageError(f"{file} cannot be imported from {place}. Give a folder of .py files.")
    name, main = file.removesuffix(".py"), sys.modules["__main__"]
    if Path(getattr(main, "__file__", ".")).resolve() == path:  # the lines are in that very file
        return main
    if getattr(sys.modules.get(name), "__file__", None) != str(path):
        sys.path.insert(0, str(path.parent))
        spec: Any = importlib.util.spec_from_file_location(name, path)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


class _Code:
    """The student's functions, in the place where `InProcess` expects the solution's."""

    def __init__(self, assignment: Assignment, work: str | None) -> None:
        self._find = functools.cache(lambda name: function_in(assignment, name, work))
        folder = Path(work) if work and Path(work).is_dir() else assignment.student
        folder = folder.resolve() if folder.is_dir() else Path.cwd()  # where it opens its data
        # No limit, as a debugger may be at work.
        limits = SimpleNamespace(cpu_seconds=1e6)
        manifest = SimpleNamespace(limits=limits, functions=assignment.manifest.functions)
        self.assignment = SimpleNamespace(manifest=manifest, solution=folder)

    def __getattr__(self, name: str) -> Any:
        return self._find(name)


def replay(assignment: Assignment, number: str, case: str | None, work: str | None) -> Any:
    """Makes a function's calls as a fresh worker got them, up to this check's failing case."""
    from autograder.course.layout import PHASES
    from autograder.engine.calls.context import new_home
    from autograder.engine.calls.in_process import InProcess
    from autograder.engine.calls.result import returned
    from autograder.engine.scoring import Trial
    from autograder.engine.suite.session import Session
    from autograder.sandbox.seeding import take_over_entropy

    phases = [phase for phase in PHASES if assignment.suite(phase).is_dir()]
    session: Session[list[Trial]] = Session(assignment, phases)

    def is_wanted(trial: Trial) -> bool:
        is_there = trial.case.name == case if trial.case else trial.outcome != "passed"
        return trial.check.number == number and is_there

    def work_through() -> list[Trial]:
        if not (wanted := next((c for c in session.checks if c.number == number), None)):
            raise UsageError(f"There is no check {number}. Copy the line from the report again.")
        take_over_entropy(0)
        code: Any = _Code(assignment, work)
        student, trials = InProcess(code, new_home("student")), []
        reference = session.suites[wanted.phase].reference
        for check in session.checks[: session.checks.index(wanted) + 1]:
            if (check.function, check.phase) == (wanted.function, wanted.phase):
                trials = session.run(check, student, reference, is_wanted)
        return trials

    trials = session.host(work_through)
    trial = next(filter(is_wanted, trials), trials[-1])
    if case and not is_wanted(trial):
        raise UsageError(f"Check {number} has no case {case}. Copy the line from the report again.")
    if trial.failure or not trial.context.calls:
        if trial.error:
            raise trial.error
        return None
    print(f"The check says: {trial.error or trial.outcome}")
    return returned(trial.context.calls[-1][1]).value
