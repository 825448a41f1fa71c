"""Where `reference` gets its answers: the record, the solution, or a mistake's answer sheet."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.engine.storage import freeze, question_key
from autograder.engine.suite.expect import NoAnswer
from autograder.engine.suite.record import NO_ANSWER, Record, Variant
from autograder.engine.suite.solution import Solution, Solutions, fingerprint
from autograder.files import digest
from autograder.sandbox import calling

_CURVE_SPARE_POINTS = 3  # recorded constants beyond those that fix a curve, to test the fit


class NotRecorded(NoAnswer):
    """Nobody put this question to the mistake when the record was made."""


class Question:
    """A call of `reference`. A `live` one depends on the submission, so no record holds it."""

    _keys: dict[tuple[str, str], str] = {}  # noqa: RUF012

    def __init__(self, function: str, arguments: tuple[Any, ...], live: bool = False) -> None:
        self.function, self.arguments, self.live = function, arguments, live
        self.packed = calling.pack(arguments)

    @functools.cached_property
    def key(self) -> str:
        # A pickle is quick to make but differs between versions, so it only finds the real key.
        quick = (self.function, digest(self.packed))
        if quick not in self._keys:
            if len(self._keys) > 10_000:
                self._keys.clear()
            self._keys[quick] = question_key(self.function, self.arguments)
        return self._keys[quick]

    def put_to(self, solution: Solution) -> Any:
        with np.errstate(all="ignore"):  # a mistake may well diverge
            return calling.call(getattr(solution, self.function), self.packed, None)[0]


Answerer = Callable[[Question], Any]


class Reference:
    """Answers from the record, and runs the solution for what the record lacks."""

    def __init__(self, record: Record, solutions: Solutions | None) -> None:
        self.record, self.solutions = record, solutions
        # After an edit to the solution, a recorded answer counts only once it is confirmed.
        self.in_doubt = solutions is not None and record.about("solution") != fingerprint(
            solutions.paths
        )
        self.confirmed: set[str] = set()

    def __call__(self, question: Question) -> Any:
        if question.live or not self.record.has_answer(question.key):
            if self.solutions is None:
                raise self.record.error(f"has no answer for this call of {question.function}")
            return question.put_to(self.solutions.right)
        answer = self.record.answer(question.key)
        if self.solutions and self.in_doubt and question.key not in self.confirmed:
            if not agree(question.put_to(self.solutions.right), answer):
                raise self.record.error(f"is stale: {question.function} now answers differently")
            self.confirmed.add(question.key)
        return answer


@functools.lru_cache(maxsize=256)
def live_mistake(solution: Solution) -> Answerer:
    known: dict[str, Any] = {}  # a class makes the same mistake many times

    def answer(question: Question) -> Any:
        if question.live or question.key not in known:
            try:
                value = question.put_to(solution)
            except Exception:
                value = NO_ANSWER
            if not question.live:
                known[question.key] = value
        else:
            value = known[question.key]
        if value is NO_ANSWER:
            raise NoAnswer
        return value

    return answer


def recorded_mistake(record: Record, function: str, variant: Variant) -> Answerer:
    """At a constant that was not recorded, the answers are read off a curve through the rest."""
    sheets = record.variants(function)

    def look_up(sheet: dict[str, Any], question: Question) -> Any:
        if question.live or not record.has_answer(question.key):
            raise NotRecorded
        if question.key not in sheet:
            return record.answer(question.key)
        if sheet[question.key] == NO_ANSWER:
            raise NoAnswer
        return record.thaw(sheet[question.key])

    if variant in sheets:
        return functools.partial(look_up, sheets[variant])
    kin = {
        v.constant: s for v, s in sheets.items() if v._replace(constant=variant.constant) == variant
    }
    return lambda question: _on_curve(
        {constant: look_up(sheet, question) for constant, sheet in kin.items()}, variant.constant
    )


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
    """Equal but for the last digits, which differ between machines."""
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        pairs = zip(first, second, strict=False)
        return len(first) == len(second) and all(agree(a, b, tolerance) for a, b in pairs)
    if isinstance(first, dict) and isinstance(second, dict):
        return agree(list(first.items()), list(second.items()), tolerance)
    if all(isinstance(value, np.ndarray | np.generic | float) for value in (first, second)):
        return np.shape(first) == np.shape(second) and bool(
            np.allclose(first, second, tolerance, tolerance, equal_nan=True)
        )
    return bool(freeze(first) == freeze(second))
