"""Decorators that join gradescope-utils' seven."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def cases(*sets: str) -> Callable[[F], F]:
    """Run the check once for each case in these sets of `assignment.yaml`."""
    if not sets or not all(isinstance(name, str) for name in sets):
        raise TypeError('@cases takes the names of sets, as in @cases("small", "large")')

    def mark(check: F) -> F:
        vars(check)["__cases__"] = sets
        return check

    return mark


def time_budget(times: float) -> Callable[[F], F]:
    """Each call may take this many times the reference's slowest. A miss costs only this check."""
    if not isinstance(times, int | float) or not times >= 2:
        raise TypeError("@time_budget takes a multiple of 2 or more, as in @time_budget(20)")

    def mark(check: F) -> F:
        vars(check)["__time_budget__"] = times
        return check

    return mark


def catches(mistake: str, raising: type[BaseException] | None = None) -> Callable[[F], F]:
    """Names this mistake when the check finds a wrong answer, or else meets this exception."""
    if not isinstance(mistake, str):
        raise TypeError('@catches takes the id of a mistake, as in @catches("no-discount")')

    def mark(check: F) -> F:
        vars(check)["__catches__"] = {**vars(check).get("__catches__", {}), mistake: raising}
        return check

    return mark


def again(check: Callable[..., Any]) -> Callable[..., Any]:
    """A copy of a public check for the hidden suite, where it meets the hidden cases."""
    if not inspect.isfunction(check):
        raise TypeError("again() takes a test function. To repeat a class, subclass it")

    @functools.wraps(check)
    def copy(*arguments: Any, **named: Any) -> Any:
        return check(*arguments, **named)

    for mark in ("__number__", "__visibility__"):
        vars(copy).pop(mark, None)
    return copy
