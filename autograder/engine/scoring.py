"""One check run on one case, and how a check's trials add up to its row."""

import math
import re
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any
from unittest import SkipTest

import numpy as np
import pytest

from autograder.engine.calls.context import Context
from autograder.engine.calls.result import Answerer, Raised, Stopped, ends_worker
from autograder.engine.calls.steps import steps_of
from autograder.engine.pictures import Figure, figure_of
from autograder.engine.report import Failure, Outcome, Row
from autograder.engine.suite.case import Case
from autograder.engine.suite.check import Check
from autograder.engine.suite.expect import NoAnswer, Wrong
from autograder.engine.text import brief, describe, printable
from autograder.errors import UsageError
from autograder.sandbox.call import Call
from autograder.sandbox.client import OutOfTime, WorkerFault

_ADDRESS = re.compile(r" at 0x[0-9a-f]+")  # which differs between runs
FAULT = (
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
    context: Context

    @property
    def failure(self) -> Raised | Stopped | None:
        contexts = filter(None, [self.context, self.context.outer])
        return next(filter(None, (context.failure(self.error) for context in contexts)), None)

    def error_with(self, student: Answerer, reference: Answerer) -> BaseException | None:
        """Runs it again on other answers, for no points. Returns why it fails, if it does."""
        if self.run is None:
            return self.error or AssertionError()
        error = attempt(self.run, context := self.context.again(student, reference))
        score, _ = self.check.take("score"), self.check.take("leaderboard_value")
        fell_short = score is not None and not score >= self.check.weight
        return error or (AssertionError() if fell_short or context.failure(None) else None)


def attempt(run: Callable[[], Any], context: Context) -> BaseException | None:
    try:
        with context:
            run()
    except (KeyboardInterrupt, UsageError, OutOfTime, WorkerFault):
        raise
    except BaseException as error:
        return error
    return None


def conclude(
    check: Check,
    context: Context,
    error: BaseException | None,
    case: Case | None = None,
    run: Callable[[], Any] | None = None,
) -> Trial:
    score, value = check.take("score"), check.take("leaderboard_value")
    trial = Trial(check, case, run, error, "passed", score, value, context)
    if score is not None and not (isinstance(score, Real) and math.isfinite(score)):
        trial.error, trial.score = Wrong(f"Its answer gave the score {brief(score)}."), 0
    trial.outcome = _outcome(trial)
    return trial


def _outcome(trial: Trial) -> Outcome:
    if failure := trial.failure:
        return failure.outcome
    match trial.error:
        case None:
            return "passed" if trial.score is None or trial.score >= trial.check.weight else "wrong"
        case AssertionError() | pytest.fail.Exception():
            return "wrong"
        case SkipTest() | pytest.skip.Exception():
            return "skipped"
    return "wrong" if _caused_by_answer(trial) else "fault"


def _caused_by_answer(trial: Trial) -> bool:
    """A check that raised is at fault itself if it does so on the reference's answer too."""
    outer = trial.context.outer
    if not (trial.context.calls or (outer and outer.calls)) or isinstance(trial.error, NoAnswer):
        return False
    reference = trial.context.reference
    if not all(call.target.isidentifier() for call, _ in trial.context.calls):
        return True  # the reference cannot stand for the student's objects
    try:
        return not trial.run or type(trial.error_with(reference, reference)) is not type(
            trial.error
        )
    except UsageError:  # the record does not have that answer
        return True


def fill_row(row: Row, check: Check, trials: list[Trial], probe: Answerer) -> None:
    """A check earns its weight when every case passes. One with no trials earns nothing.

    `probe` answers for the student whatever the feedback asks beyond the check.
    """
    if not trials:
        return
    failed = [trial for trial in trials if trial.outcome != "passed"]
    row.cases, row.failed_cases = len(trials), len(failed)
    if failed and (check.is_partial or any(trial.score is not None for trial in trials)):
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
    row.outcome, row.failure = first.outcome, _failure(first, probe)
    margins = [trial.error.margin if isinstance(trial.error, Wrong) else None for trial in failed]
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


def _call_text(call: Call, arguments: dict[str, Any]) -> str:
    """Empty if an argument is neither the case's nor simple to write out."""
    unused, words = dict(arguments), []
    for start, value in _labelled(call):
        if name := next((name for name, own in unused.items() if own is value), None):
            del unused[name]  # equal small numbers are one object
            words.append(f"{start}case.{name}")
        elif isinstance(value, np.random.Generator):
            words.append(f"{start}np.random.default_rng()")
        elif type(value) in (int, float, bool, type(None)):
            words.append(f"{start}{value!r}")
        else:
            return ""
    return f"{call.target}({', '.join(words)})"


def _labelled(call: Call) -> list[tuple[str, Any]]:
    return [*(("", v) for v in call.arguments), *((f"{k}=", v) for k, v in call.keywords.items())]


def _failure(trial: Trial, probe: Answerer) -> Failure:
    error, context = trial.error, trial.context
    if trial.outcome == "fault":
        return Failure(FAULT, staff_detail="".join(traceback.format_exception(error)))
    failure = Failure(printable(_message(trial)[:3000]))
    if trial.outcome in ("missing", "skipped"):
        return failure
    if result := trial.failure:
        failure.frames, failure.prints = result.frames, result.prints
        if result.outcome == "todo" or not (result.frames or ends_worker(result) or result.prints):
            return failure
    elif context.answer:
        failure.prints = printable(context.answer.prints)
    if isinstance(error, Wrong):
        failure.facts = error.facts
        if working := error.working:  # it may ask more, and meet any answer at all
            attempt(
                lambda: setattr(failure, "working", working()),
                context.again(probe, context.reference),
            )
    call = context.calls[-1][0] if context.calls else None
    if not all(call.target.isidentifier() for call, _ in context.calls):
        failure.steps, call = steps_of(context.calls), None
    if trial.case:
        failure.case, failure.kind = trial.case.name, trial.case.kind
        failure.arguments = trial.case.arguments
        taken = trial.check.items[0].fixturenames  # a case may hold more, for other checks
        failure.inputs = [describe(n, v) for n, v in failure.arguments.items() if n in taken]
        failure.call = _call_text(call, failure.arguments) if call else ""
    elif call:
        words = (start + brief(value) for start, value in _labelled(call))
        failure.inputs = [f"{call.target}({', '.join(words)})"]
    return failure


def _message(trial: Trial) -> str:
    error, answer, expected = trial.error, trial.context.answer, trial.context.expected
    returned = f"It returned {brief(answer.value)}" if answer else "The check failed"
    if failure := trial.failure:
        return failure.message
    if trial.outcome == "skipped":
        return f"This check was skipped, and earns nothing: {error}"
    if error is None:
        return f"It earned {trial.score:g} of {trial.check.weight:g} points here."
    if not isinstance(error, AssertionError | pytest.fail.Exception):
        return f"{returned}, which is not the kind of value that this check needs."
    if str(error):
        return _ADDRESS.sub("", str(error))
    if answer and expected:
        return f"{returned}, and the reference returns {brief(expected.value)}."
    return f"{returned}, which is not right."
