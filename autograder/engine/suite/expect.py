"""Judging an answer in stages: type, shape, finiteness, values."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.engine.text import brief, number
from autograder.sandbox.codecs import cells
from autograder.sandbox.library_values import is_pandas, is_tensor

TOLERANCE = 1e-4
_SPARE_ENTRIES = 2000
_NUMERIC = (np.ndarray, np.generic, int, float)
Floats = NDArray[np.float64]


class Wrong(AssertionError):
    """An answer is wrong. The message is shown to the student.

    `margin` is how many tolerances off it is. `symptoms` are ids of mistakes that the failure
    fits. `working` shows how the expected value comes about. `facts` are for pictures.
    """

    def __init__(
        self,
        message: str,
        *,
        margin: float | None = None,
        symptoms: Iterable[str] = (),
        working: Callable[[], str] | None = None,
        **facts: Any,
    ) -> None:
        super().__init__(message)
        self.margin, self.working, self.facts = margin, working, facts
        self.symptoms = frozenset(symptoms)


class NoAnswer(Exception):
    """The reference, with a mistake put in, has no one answer to this question."""


def tolerance_for(expected: Any, tolerance: float = TOLERANCE) -> Floats:
    return np.asarray(tolerance * np.maximum(1.0, np.abs(expected)))


def as_pair(got: Any, names: str) -> tuple[Any, Any]:
    is_sequence = isinstance(got, tuple | list) or (isinstance(got, np.ndarray) and got.ndim > 0)
    if not is_sequence or len(got) != 2:
        raise Wrong(f"It should return the pair {names}, but returned {_found(got)}.")
    return got[0], got[1]


def as_array(got: Any, shape: tuple[int, ...] | None = None, name: str = "The answer") -> Floats:
    """Any way of holding finite numbers of exactly this shape, as a float array."""
    wanted = f"an array of shape {shape}" if shape else "one number" if shape == () else "numbers"
    try:
        # Diagnosis judges an answer many times, so a huge one must be turned away unread.
        room = math.inf if shape is None else _SPARE_ENTRIES + cells(shape)
        values = np.asarray(_numbers(got, room, shape), dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise Wrong(f"{name} should be {wanted}, but is {_found(got)}.") from None
    if shape is not None and values.shape != shape:
        found = f"has shape {values.shape}" if values.shape else f"is the number {brief(got)}"
        raise Wrong(f"{name} should be {wanted}, but {found}.")
    if not np.isfinite(values).all():
        index = _first(~np.isfinite(values))
        raise Wrong(f"{entry(name, index)} is {values[index]}, which is not a finite number.")
    return values


def expect_close(
    got: Any,
    expected: Any,
    name: str = "The answer",
    *,
    tolerance: float = TOLERANCE,
    working: Callable[..., str] | None = None,
) -> None:
    """Every entry is within tolerance × max(1, |expected|).

    `working` takes the index of the wrong entry, and writes out the sum behind it.
    """
    wanted = np.asarray(expected, dtype=float)
    if _plainly_close(got, wanted, tolerance):
        return
    if not np.isfinite(wanted).all():
        raise NoAnswer(f"the reference's {name} is not finite")
    values = as_array(got, wanted.shape, name)
    with np.errstate(over="ignore"):
        margins = np.abs(values - wanted) / tolerance_for(wanted, tolerance or 1e-300)
    wrong = margins > 1
    if wrong.any():
        index = _first(wrong)
        count = f" ({wrong.sum()} of {wrong.size} entries are wrong)" if wrong.size > 1 else ""
        raise Wrong(
            f"{entry(name, index)}: expected {number(wanted[index])}, "
            f"got {number(values[index])}{count}.",
            margin=float(margins.max()),
            working=working and (lambda: f"{working(*index)} = {number(wanted[index])}"),
            name=name,
            got=values,
            expected=wanted,
            wrong=wrong,
        )


def _plainly_close(got: Any, wanted: Floats, tolerance: float) -> bool:
    """A quick yes for the usual right answer. NaN and infinity never get one."""
    if type(got) is float and not wanted.shape:
        return abs(got - float(wanted)) < tolerance
    is_alike = type(got) is np.ndarray and got.shape == wanted.shape and got.dtype == float
    return is_alike and bool(np.abs(got - wanted).max(initial=0) < tolerance)


def entry(name: str, index: tuple[int, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def _first(mask: Any) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(np.argmax(mask), np.shape(mask)))


def _found(got: Any) -> str:
    return "None (is a `return` missing?)" if got is None else brief(got)


def _numbers(value: Any, room: float, shape: tuple[int, ...] | None) -> Any:
    """Nested lists of numbers. Strings and None, which numpy would convert, are refused."""
    if isinstance(value, _NUMERIC) and not np.iscomplexobj(value):
        return value
    if is_tensor(value) or is_pandas(value):
        return _numbers(
            value.detach().numpy() if is_tensor(value) else _held_in(value), room, shape
        )
    if isinstance(value, Fraction | Decimal):
        return float(value)
    if not isinstance(value, list | tuple | dict | deque):
        raise TypeError
    if len(value) > room:
        raise ValueError
    items = _by_index(value, shape) if isinstance(value, dict) else value
    if {int, float}.issuperset(map(type, items)):
        return items
    room, inner = room / len(items), shape[1:] if shape else None
    return [v if type(v) in (int, float) else _numbers(v, room, inner) for v in items]


def _held_in(labelled: Any) -> Any:
    values = labelled.to_numpy()
    return values if values.dtype.kind in "biuf" else values.tolist()


def _by_index(table: dict[Any, Any], shape: tuple[int, ...] | None) -> list[Any]:
    """{s: x} or {(s, a): x} as nested lists. A defaultdict has an entry for every index."""
    if shape and (default := getattr(table, "default_factory", None)):
        by_pair = len(shape) == 2 and isinstance(default(), int | float)
        every = np.ndindex(*shape) if by_pair else range(shape[0])
        table = {index: default() for index in every} | table
    if table and all(isinstance(key, tuple) and len(key) == 2 for key in table):
        rows: dict[Any, dict[Any, Any]] = {}
        for (row, column), value in table.items():
            rows.setdefault(row, {})[column] = value
        table = rows
    if table.keys() != set(range(len(table))):
        raise ValueError
    return [table[index] for index in range(len(table))]
