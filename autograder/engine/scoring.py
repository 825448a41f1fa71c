"""One check run on one case, and how a check's trials add up to its row."""

import math
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any
from unittest import SkipTest

import numpy as np
import pytest

from autograder.engine.bench import Bench, Request
from autograder.engine.calls.failures import CallFailed
from autograder.engine.pictures import Figure, figure_of
from autograder.engine.replies import Reply
from autograder.engine.report import Failure, Outcome, Row
from autograder.engine.suite.check import Check
from autograder.engine.suite.expect import NoAnswer, Wrong
from autograder.engine.suite.record import Case
from autograder.engine.suite.reference import Question
from autograder.engine.text import brief, describe, printable
from autograder.errors import UsageError
from autograder.sandbox.client import OutOfTime

_FAULT = (
    "The grader failed here. That is a fault of ours, not a mistake of yours. "
    "Please tell the course staff."
)


@dataclass
class Trial:
    check: Check
    case: Case | None
    run: Callable[[], Any] | None  # None where only pytest can run it, as for unittest classes
    error: BaseException | None
    outcome: Outcome
    score: Any
    leaderboard_value: Any
    requests: list[Request]
    asked_reference: bool
    reply: Reply | None
    expected: Any
    digest: bytes = b""  # of its reply, if that is all that the outcome depends on


def attempt(run: Callable[[], Any]) -> BaseException | None:
    try:
        run()
    except (KeyboardInterrupt, UsageError, OutOfTime):
        raise
    except BaseException as error:
        return error
    return None


def conclude(
    check: Check,
    bench: Bench,
    error: BaseException | None,
    case: Case | None = None,
    run: Callable[[], Any] | None = None,
) -> Trial:
    trial = Trial(
        check, case, run, error, "passed", check.take("score"), check.take("leaderboard_value"),
        bench.requests, bench.asked_reference, bench.last_reply, bench.last_answer,
    )  # fmt: skip
    if trial.score is not None and not (
        isinstance(trial.score, Real) and math.isfinite(trial.score)
    ):
        trial.error, trial.score = Wrong(f"Its answer gave the score {brief(trial.score)}."), 0
    bench.forget()
    trial.outcome = _outcome(trial, bench)
    return trial


def _outcome(trial: Trial, bench: Bench) -> Outcome:
    match trial.error:
        case None:
            return "passed" if trial.score is None or trial.score >= trial.check.weight else "wrong"
        case CallFailed() as failure:
            return failure.outcome
        case AssertionError() | pytest.fail.Exception():
            return "wrong"
        case SkipTest() | pytest.skip.Exception():
            return "skipped"
        case OutOfTime():
            return "not-run"
    return "wrong" if _caused_by_answer(trial, bench) else "fault"


def _caused_by_answer(trial: Trial, bench: Bench) -> bool:
    """A check that raised is at fault itself if it does so on the reference's answer too."""
    if trial.reply is None or isinstance(trial.error, NoAnswer):
        return False
    if trial.run is None:
        return True

    def as_reference(request: Request) -> Reply:
        try:
            return Reply(bench.answer(Question(request.function, request.arguments)), [])
        except UsageError as error:
            raise NoAnswer from error

    try:
        with bench.using(ask=as_reference):
            return type(attempt(trial.run)) is not type(trial.error)
    finally:
        trial.check.forget()
        bench.forget()


def fill_row(row: Row, check: Check, trials: list[Trial]) -> None:
    """A check earns its weight when every case passes. One with no trials earns nothing."""
    if not trials:
        return
    failed = [trial for trial in trials if trial.outcome != "passed"]
    row.cases, row.failed_cases = len(trials), len(failed)
    if check.is_partial and failed:
        row.score = round(sum(map(_partial_score, trials)) / len(trials), 6)
    else:
        row.score = 0.0 if failed else check.weight
    values = [t.leaderboard_value for t in trials if t.leaderboard_value is not None]
    if values:
        name, order = check.mark("leaderboard_column"), check.mark("leaderboard_sort_order")
        row.leaderboard = {"name": name, "value": values[-1], "order": order}
    if not failed:
        row.outcome = "passed"
        return
    first = next((trial for trial in failed if trial.outcome == "fault"), failed[0])
    row.outcome, row.failure = first.outcome, _failure(first)
    margins = [getattr(trial.error, "margin", None) for trial in failed]
    row.margin = None if None in margins else max(filter(None, margins), default=None)
    if check.mark("hide_errors") and row.outcome != "fault":
        row.failure = Failure(str(check.mark("hide_errors")))
        return
    row.failure.picture = next(filter(None, map(_picture, failed)), None)
    row.failing_kinds = _kinds(failed)
    row.passing_kinds = [kind for kind in _kinds(trials) if kind not in row.failing_kinds]


def _partial_score(trial: Trial) -> float:
    if trial.score is None:
        return trial.check.weight if trial.outcome == "passed" else 0.0
    return min(max(float(trial.score), 0.0), trial.check.weight)


def _kinds(trials: list[Trial]) -> list[str]:
    return list(
        dict.fromkeys(trial.case.kind for trial in trials if trial.case and trial.case.kind)
    )


def _picture(trial: Trial) -> Figure | None:
    if not (trial.case and isinstance(trial.error, Wrong) and trial.error.facts):
        return None
    figure = figure_of(trial.case.arguments, trial.error.facts)
    return figure and figure._replace(title=f"Your answer to {trial.case.name}, drawn")


def _call(request: Request, arguments: dict[str, Any]) -> str:
    """Empty if an argument is neither the case's nor simple to write out."""
    unused, words = dict(arguments), []
    for value in request.arguments:
        if name := next((name for name, own in unused.items() if own is value), None):
            del unused[name]  # equal small numbers are one object
            words.append(f"case.{name}")
        elif isinstance(value, np.random.Generator):
            words.append("np.random.default_rng()")
        elif type(value) in (int, float, bool, type(None)):
            words.append(repr(value))
        else:
            return ""
    return f"{request.function}({', '.join(words)})"


def _failure(trial: Trial) -> Failure:
    error = trial.error
    if trial.outcome == "fault":
        return Failure(_FAULT, staff_detail="".join(traceback.format_exception(error)))
    failure = Failure(printable(_message(trial)[:3000]))
    if trial.outcome in ("missing", "skipped", "not-run"):
        return failure
    if isinstance(error, CallFailed):
        failure.frames, failure.prints = error.frames, error.prints
        if error.outcome == "todo" or not (error.frames or error.ends_worker or error.prints):
            return failure
    elif trial.reply:
        failure.prints = printable(trial.reply.prints)
    if isinstance(error, Wrong):
        failure.working, failure.facts = error.working() if error.working else "", error.facts
    if trial.case:
        failure.case, failure.kind = trial.case.name, trial.case.kind
        failure.arguments = trial.case.arguments
        taken = trial.check.items[0].fixturenames  # a case may hold more, for other checks
        failure.inputs = [describe(n, v) for n, v in failure.arguments.items() if n in taken]
        failure.call = _call(trial.requests[-1], failure.arguments) if trial.requests else ""
    elif trial.requests:
        request = trial.requests[-1]
        failure.inputs = [f"{request.function}({', '.join(map(brief, request.arguments))})"]
    return failure


def _message(trial: Trial) -> str:
    error = trial.error
    returned = f"It returned {brief(trial.reply.value)}" if trial.reply else "The check failed"
    if trial.outcome == "not-run":
        return "The run reached its overall time limit before this check was finished."
    if trial.outcome == "skipped":
        return f"This check was skipped, and earns nothing: {error}"
    if error is None:
        return f"It earned {trial.score:g} of {trial.check.weight:g} points here."
    if not isinstance(error, AssertionError | CallFailed | pytest.fail.Exception):
        return f"{returned}, which is not the kind of value that this check needs."
    if str(error):
        return str(error)
    if trial.reply and trial.asked_reference:
        return f"{returned}, and the reference returns {brief(trial.expected)}."
    return f"{returned}, which is not right."
