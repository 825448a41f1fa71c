"""Compares answers of any shape, and says where they first differ."""

from collections.abc import Callable, Mapping
from numbers import Number
from typing import Any

import numpy as np

from autograder.engine.suite import expect
from autograder.engine.suite.expect import TOLERANCE, Wrong
from autograder.engine.text import brief, listing
from autograder.errors import CourseError
from autograder.sandbox.library_values import is_pandas, is_tensor
from autograder.sandbox.stand_in import StandIn


def expect_close(
    got: Any,
    expected: Any,
    name: str = "The answer",
    *,
    tolerance: float = TOLERANCE,
    working: Callable[..., str] | None = None,
) -> None:
    """Every number is within tolerance × max(1, |expected|), and everything else is equal.

    `working` takes the index of an array's wrong entry, and writes out the sum behind it.
    """
    if issubclass(type(expected), StandIn):
        raise CourseError(
            f"expect_close cannot compare {brief(expected)}. Compare its attributes, or what its "
            "methods return. For a generator, compare list(...) of it."
        )
    if is_pandas(expected):
        _expect_labelled(got, expected, name, tolerance)
    elif is_tensor(expected):
        expect.expect_close(got, expected.detach(), name, tolerance=tolerance, working=working)
    elif _is_numeric(expected):
        expect.expect_close(got, expected, name, tolerance=tolerance, working=working)
    elif isinstance(expected, Mapping):
        _require(isinstance(got, Mapping), got, "a dict", name)
        _expect_same_keys(list(got), list(expected), name, "key")
        for key, value in expected.items():
            expect_close(got[key], value, f"{name}[{brief(key)}]", tolerance=tolerance)
    elif isinstance(expected, list | tuple):
        is_sequence = isinstance(got, list | tuple) or (type(got) is np.ndarray and got.ndim > 0)
        _require(is_sequence, got, f"a {type(expected).__name__}", name)
        if len(got) != len(expected):
            raise Wrong(f"{name} should have {len(expected)} entries, but has {len(got)}.")
        for position, (mine, value) in enumerate(zip(got, expected, strict=True)):
            expect_close(mine, value, f"{name}[{position}]", tolerance=tolerance)
    elif type(got) is np.ndarray or is_pandas(got) or is_tensor(got) or not _equal(got, expected):
        raise Wrong(f"{name}: expected {brief(expected)}, got {brief(got)}.")


def _equal(got: Any, expected: Any) -> bool:
    return got is expected or (got == expected) is True


def _is_numeric(value: Any) -> bool:
    """Whether it is a number, or numbers that make an array."""
    if type(value) is np.ndarray or isinstance(value, Number | np.bool_):
        return not np.iscomplexobj(np.asarray(value))
    if not (isinstance(value, list | tuple) and all(map(_is_numeric, value))):
        return False
    return len({np.shape(item) for item in value}) <= 1


def _require(is_right: bool, got: Any, kind: str, name: str) -> None:
    if not is_right:
        found = "None (is a `return` missing?)" if got is None else brief(got)
        raise Wrong(f"{name} should be {kind}, but is {found}.")


def _expect_same_keys(got: list[Any], expected: list[Any], name: str, word: str) -> None:
    for ours, theirs, problem in [(expected, got, "lacks"), (got, expected, "should not have")]:
        others = set(theirs)
        if odd := [brief(key) for key in ours if key not in others][:4]:
            raise Wrong(f"{name} {problem} the {word}{'s' * (len(odd) > 1)} {listing(odd)}.")


def _expect_labelled(got: Any, expected: Any, name: str, tolerance: float) -> None:
    """Rows count in order, and columns by name. A missing value matches a missing value."""
    _require(type(got) is type(expected), got, f"a {type(expected).__name__}", name)
    if expected.ndim == 2:
        _expect_same_keys(list(got.columns), list(expected.columns), name, "column")
        if got.shape[1] != expected.shape[1]:
            raise Wrong(f"{name} should have {expected.shape[1]} columns, but has {got.shape[1]}.")
    if len(got) != len(expected):
        raise Wrong(f"{name} should have {len(expected)} rows, but has {len(got)}.")
    for row, (mine, label) in enumerate(zip(got.index, expected.index, strict=True)):
        if repr(mine) != repr(label) and not _equal(mine, label):
            raise Wrong(f"{name}: row {row} should be labelled {brief(label)}, not {brief(mine)}.")
    if expected.ndim == 2:
        for column in dict.fromkeys(expected.columns):
            for mine, right in zip(got[[column]].items(), expected[[column]].items(), strict=False):
                _expect_column(mine[1], right[1], f"{name}[{brief(column)}]", tolerance)
    else:
        _expect_column(got, expected, name, tolerance)


def _expect_column(got: Any, expected: Any, name: str, tolerance: float) -> None:
    is_missing = zip(got.isna().tolist(), expected.isna().tolist(), strict=True)
    rows = zip(expected.index, got.tolist(), expected.tolist(), is_missing, strict=True)
    for label, mine, right, missing in rows:
        if any(missing):
            if not all(missing):
                raise Wrong(f"{name}[{brief(label)}]: expected {brief(right)}, got {brief(mine)}.")
        elif type(mine) is not type(right) or not _equal(mine, right):
            expect_close(mine, right, f"{name}[{brief(label)}]", tolerance=tolerance)
