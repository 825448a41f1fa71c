"""One check run on one case, and how a check's trials add up to its row."""

import math
import re
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any
from unittest import SkipTest

import pytest

from autograder.engine.call_text import call_text, labelled, size_of
from autograder.engine.calls.context import Context
from autograder.engine.calls.replies import STUB_COMMENT
from autograder.engine.calls.result import Answerer, Raised, Returned, Stopped, ends_worker
from autograder.engine.calls.steps import steps_of
from autograder.engine.pictures import figure_of
from autograder.engine.report import Failure, Outcome, Picture, Row
from autograder.engine.suite.case import Case
from autograder.engine.suite.check import Check
from autograder.engine.suite.expect import NoAnswer, Wrong
from autograder.engine.suite.reference import Reference
from autograder.engine.text import brief, describe, printable
from autograder.errors import UsageError
from autograder.sandbox.call import Call
from autograder.sandbox.client import OutOfTime, WorkerFault
from autograder.sandbox.codecs import state_of
from autograder.sandbox.unfinished import size_at

_ADDRESS = re.compile(r" at 0x[0-9a-f]+")  # which differs between runs
FAULT = (
    "The grader failed here. That is a fault of ours, not a mistake of yours. "
    "Please tell the course staff."
)


@dataclass(eq=False)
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
    unfinished = [trial for trial in failed if trial.outcome == "todo"]
    if unfinished and not _met_a_stub(unfinished[0], probe):
        for trial in unfinished:
            trial.outcome = "error"
    first = next((trial for trial in failed if trial.outcome == "fault"), failed[0])
    if first.outcome in ("wrong", "error"):  # after a timeout, later cases are not even tried
        first = min((trial for trial in failed if trial.outcome == first.outcome), key=_size)
    row.outcome, row.failure = first.outcome, _failure(first, probe)
    margins = [trial.error.margin if isinstance(trial.error, Wrong) else None for trial in failed]
    row.margin = None if None in margins else max(filter(None, margins), default=None)
    if check.mark("hide_errors") and row.outcome != "fault":
        row.failure = Failure(str(check.mark("hide_errors")))
        return
    row.failure.picture = next(filter(None, map(_picture, sorted(failed, key=_size))), None)
    row.failing_kinds = _kinds(failed)
    row.passing_kinds = [kind for kind in _kinds(trials) if kind not in row.failing_kinds]


def _met_a_stub(trial: Trial, probe: Answerer) -> bool:
    """Whether the NotImplementedError came from a function that nobody has touched."""
    if not (trial.failure and trial.failure.frames):
        return False
    file, line, name, code = trial.failure.frames[-1]
    if not (code.endswith(STUB_COMMENT) or name == trial.check.function.rpartition(".")[2]):
        return False
    reference = trial.context.reference
    given = reference.record.about("given") if isinstance(reference, Reference) else None
    size = probe(Call(".__call__", (size_at, file, line, name)))
    if isinstance(size, Returned) and type(size.value) is int:
        return bool(size.value <= (given or {}).get(name, 0))
    return code.endswith(STUB_COMMENT)


def _size(trial: Trial) -> int:
    return sum(
        size_of([labelled(call), result[:2] if isinstance(result, Returned) else ()])
        for call, result in trial.context.calls
    )


def _partial_score(trial: Trial) -> float:
    if trial.score is None:
        return trial.check.weight if trial.outcome == "passed" else 0.0
    return min(max(float(trial.score), 0.0), trial.check.weight)


def _kinds(trials: list[Trial]) -> list[str]:
    return list(
        dict.fromkeys(trial.case.kind for trial in trials if trial.case and trial.case.kind)
    )


def _picture(trial: Trial) -> Picture | None:
    if not (trial.case and isinstance(trial.error, Wrong) and trial.error.facts):
        return None
    if not (figure := figure_of(trial.case.arguments, trial.error.facts)):
        return None
    title = f"Your answer to {trial.case.name}, drawn"
    return Picture(figure._replace(title=title), trial.case.name, _inputs(trial, trial.case))


def _inputs(trial: Trial, case: Case) -> list[str]:
    taken = trial.check.items[0].fixturenames  # a case may hold more, for other checks
    return [describe(name, value) for name, value in case.arguments.items() if name in taken]


def _depends_on_more(trial: Trial, probe: Answerer) -> bool:
    """Whether the same call answers otherwise now, through chance or what earlier calls left."""
    call, before = trial.context.calls[-1]
    if ends_worker(before) or trial.check.phase == "hidden" or trial.check.mark("time_budget"):
        return False
    now = probe(call)
    if isinstance(before, Returned) and isinstance(now, Returned):
        return bool(before.objects or now.objects) or state_of(now[:2]) != state_of(before[:2])
    return isinstance(before, Returned) or isinstance(now, Returned)


def _failure(trial: Trial, probe: Answerer) -> Failure:
    error, context = trial.error, trial.context
    if trial.outcome == "fault":
        return Failure(FAULT, staff_detail="".join(traceback.format_exception(error)))
    failure = Failure(printable(_message(trial)[:3000]), size=_size(trial))
    if trial.outcome in ("missing", "skipped"):
        return failure
    if result := trial.failure:
        failure.frames, failure.prints = result.frames, result.prints
        if trial.outcome == "todo" or not (result.frames or ends_worker(result) or result.prints):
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
        failure.inputs = _inputs(trial, trial.case)
    elif call:
        words = (start + brief(value) for start, value in labelled(call))
        failure.inputs = [f"{call.target}({', '.join(words)})"]
    # Of several calls, the last need not be the one whose answer was wrong.
    if call and (len(context.calls) == 1 or trial.failure or not trial.case):
        text = call_text(call, failure.arguments)
        failure.call = text if text and not _depends_on_more(trial, probe) else ""
    is_script = trial.check.function.endswith(".py")
    failure.needs_replay = bool(context.calls) and not (failure.call or is_script)
    return failure


def _message(trial: Trial) -> str:
    error, answer, expected = trial.error, trial.context.answer, trial.context.expected
    returned = f"It returned {brief(answer.value)}" if answer else "The check failed"
    if failure := trial.failure:
        if failure.outcome == "todo" and failure.frames and trial.outcome != "todo":
            file, line, *_ = failure.frames[-1]
            return (
                f"It raised NotImplementedError at {file}, line {line}. "
                "Delete that line if your code is in place, or write what it stands for."
            )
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
    last = f" The last call returned {brief(answer.value)}." if answer else ""
    return f"An assertion of this check does not hold.{last}"
