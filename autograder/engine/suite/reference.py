"""Where `reference` gets its answers: the record, the solution, or a mistake's answer sheet."""

import functools
from typing import Any

import numpy as np

from autograder.engine.calls.context import new_home
from autograder.engine.calls.in_process import InProcess
from autograder.engine.calls.result import Answerer, Raised, Result, Returned, returned
from autograder.engine.suite.expect import NoAnswer
from autograder.engine.suite.record import NO_ANSWER, Record, Variant
from autograder.engine.suite.solution import Solution, Solutions, fingerprint
from autograder.engine.suite.stored import freeze
from autograder.errors import UsageError
from autograder.sandbox.call import Call
from autograder.sandbox.codecs import CODECS, SCALARS
from autograder.sandbox.stand_in import StandIn

_CURVE_SPARE_POINTS = 3  # recorded constants beyond those that fix a curve, to test the fit


class NotRecorded(NoAnswer):
    """Nobody put this call to the mistake when the record was made."""


class Reference:
    """Answers from the record, and runs the solution for what the record lacks."""

    def __init__(self, record: Record, solutions: Solutions | None) -> None:
        self.record, self.solutions = record, solutions
        # After an edit to the solution, a recorded answer counts only once it is confirmed.
        self.in_doubt = solutions is not None and record.about("solution") != fingerprint(
            solutions.paths
        )
        self.confirmed: set[str] = set()

    def __call__(self, call: Call) -> Result:
        if call.live or not self.record.has_answer(key := self.record.key(call)):
            if self.solutions is None:
                raise self.record.error(f"has no answer for this call of {call.target}")
            return self.solutions.right(call)
        answer = self.record.answer(key)
        if self.solutions and self.in_doubt and key not in self.confirmed:
            if not agree(self.solutions.right(call), answer):
                raise self.record.error(f"is stale: {call.target} now answers differently")
            self.confirmed.add(key)
        return _unused(answer)


def _unused(result: Returned | Raised) -> Result:
    """A recorded exception is raised many times, and would gather the frames of them all."""
    return Raised(result.error.with_traceback(None)) if isinstance(result, Raised) else result


def as_student(solution: Solution) -> Answerer:
    return InProcess(solution, new_home("student"))


@functools.lru_cache(maxsize=256)
def live_mistake(solution: Solution) -> Answerer:
    known: dict[str, Returned | None] = {}  # a class makes the same mistake many times

    def answer(call: Call) -> Result:
        if (key := call.identity) not in known:
            known[key] = result if isinstance(result := solution(call), Returned) else None
        return (known.pop(key) if call.live else known[key]) or Raised(NoAnswer())

    return answer


def recorded_mistake(record: Record, function: str, variant: Variant) -> Answerer:
    """At a constant that was not recorded, the answers are read off a curve through the rest."""
    sheets = record.variants(function)

    def look_up(sheet: dict[str, Any], call: Call) -> Result:
        if call.live or not record.has_answer(key := record.key(call)):
            return Raised(NotRecorded())
        if key not in sheet:
            return _unused(record.answer(key))
        return Raised(NoAnswer()) if sheet[key] == NO_ANSWER else record.result(sheet[key])

    if variant in sheets:
        return functools.partial(look_up, sheets[variant])
    kin = {
        v.constant: s for v, s in sheets.items() if v._replace(constant=variant.constant) == variant
    }
    return lambda call: Returned(
        _on_curve({x: returned(look_up(s, call)).value for x, s in kin.items()}, variant.constant)
    )


def recorded_pair(record: Record, sheet: dict[str, Any]) -> Answerer:
    def look_up(call: Call) -> Result:
        if call.live or (key := record.key(call)) not in sheet:
            return Raised(NotRecorded())
        return _unused(record.answer(key)) if sheet[key] is None else record.result(sheet[key])

    return look_up


def _on_curve(points: dict[Any, Any], x: Any) -> Any:
    """Exact for entries that are polynomials in the constant. The others come back as NaN."""
    degree = len(points) - 1 - _CURVE_SPARE_POINTS
    try:
        values = np.array(list(points.values()), dtype=float)
    except (TypeError, ValueError):
        raise NoAnswer from None
    if degree < 1 or not np.isfinite(values).all():
        raise NoAnswer
    columns = values.reshape(len(points), -1)
    powers = np.vander(2 * np.array([*points, x], dtype=float) - 1, degree + 1)
    curve = powers @ np.linalg.lstsq(powers[:-1], columns, rcond=None)[0]
    fits = np.abs(curve[:-1] - columns).max(0) <= 5e-7 * np.maximum(1, np.abs(columns).max(0))
    return np.where(fits, curve[-1], np.nan).reshape(values.shape[1:])


def agree(first: Any, second: Any, tolerance: float = 1e-7) -> bool:
    """Equal but for the last digits, which differ between machines. Results, or values."""
    if isinstance(first, Raised) or isinstance(second, Raised):
        if isinstance(first, Raised) and isinstance(first.error, UsageError):
            raise first.error
        return type(first) is type(second) and type(first.error) is type(second.error)
    if isinstance(first, Returned):
        return agree(first.value, second.value, tolerance)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        pairs = zip(first, second, strict=False)
        return len(first) == len(second) and all(agree(a, b, tolerance) for a, b in pairs)
    if all(type(value) in (np.ndarray, float) for value in (first, second)):
        return np.shape(first) == np.shape(second) and bool(
            np.allclose(first, second, tolerance, tolerance, equal_nan=True)
        )
    if issubclass(type(first), StandIn):
        return issubclass(type(second), StandIn) and first._number == second._number
    if type(first) is type(second) and type(first) not in SCALARS:
        for codec in (codec for codec in CODECS if codec.fits(first)):
            return agree(list(codec.parts(first)), list(codec.parts(second)), tolerance)
    return bool(freeze(first) == freeze(second))
