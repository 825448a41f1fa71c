"""Two decorators that join gradescope-utils' seven."""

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
