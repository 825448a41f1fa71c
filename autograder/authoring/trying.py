"""Tries solutions on cases that no record holds, one case at a time and in this process."""

import contextlib
import dataclasses
import io
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

import numpy as np

from autograder.authoring.recording import write_cases
from autograder.course.layout import Assignment, Phase
from autograder.engine.calls.result import Answerer, Result, Stopped
from autograder.engine.scoring import Trial
from autograder.engine.suite.case import Case
from autograder.engine.suite.reference import as_student
from autograder.engine.suite.session import Session
from autograder.engine.suite.solution import Solution, Solutions, fingerprint
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.sandbox.call import Call

T = TypeVar("T")


@contextlib.contextmanager
def holding(
    assignment: Assignment, phase: Phase, cases: dict[str, list[Case]]
) -> Iterator[Assignment]:
    """The assignment as it would be if one of its suites had these cases, and no answers yet."""
    with tempfile.TemporaryDirectory(prefix="bellmark-") as folder:
        draft = dataclasses.replace(assignment, drafts=Path(folder))
        if phase == "hidden":
            write_atomically(draft.record("public"), assignment.record("public").read_bytes())
        solutions = Solutions(assignment)
        about = {"solution": fingerprint(solutions.paths), "fetched": solutions.fetched}
        write_cases(draft, phase, about, cases)
        yield draft


def case_of(trial: Trial) -> str:
    assert trial.case
    return trial.case.name


def remembering(solution: Solution) -> Answerer:
    """Answers each call once, as a record does."""
    known: dict[str, Result] = {}

    def answer(call: Call) -> Result:
        if call.live:
            return solution(call)
        if call.identity not in known:
            known[call.identity] = solution(call)
        return known[call.identity]

    return answer


def trials_by_function(session: Session[Any]) -> dict[str, list[Trial]]:
    """Each check with each of its cases, ready to be run on any answers."""

    def nobody(call: Call) -> Stopped:
        return Stopped("missing", "")

    found: dict[str, list[Trial]] = {}
    for check in session.checks:
        trials = session.run(check, nobody, nobody)
        found.setdefault(check.function, []).extend(t for t in trials if t.case and t.run)
    return found


def passes(trial: Trial, solution: Solution, reference: Answerer) -> bool:
    return error_of(trial, solution, reference) is None


def error_of(trial: Trial, solution: Solution, reference: Answerer) -> BaseException | None:
    """Chance is seeded, as in a worker, so the verdict is the same each time."""
    entropy = random.Random(0).getrandbits
    random.seed(1)
    np.random.seed(2)
    with (
        mock.patch("numpy.random.bit_generator.randbits", entropy),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        np.errstate(all="ignore"),
    ):
        try:
            return trial.error_with(as_student(solution), reference)
        except UsageError as too_slow:
            return too_slow


def unfair_to(solutions: Solutions, function: str) -> Callable[[Trial, Answerer], str | None]:
    """Gives the first known right answer, if any, that fails a trial of the function."""
    right = {"the solution": solutions.right}
    for override in solutions.alternatives:
        for form in override.forms if solutions.affects(override, function) else ():
            sources = override.applied_to(solutions.sources, form)
            name = f"{override.id} ({form})" if form else override.id
            right[name] = solutions.written_as(sources)
    return lambda trial, reference: next(
        (name for name, solution in right.items() if not passes(trial, solution, reference)), None
    )
