"""Calling a function as checks expect, whether in a worker or beside a debugger."""

import copy
import pickle
from collections.abc import Callable
from typing import Any

from numpy import ndarray
from numpy.random import Generator

_SHARED = (type(None), bool, int, float, str, Generator)  # a generator must run on
_unpickle = pickle.loads


def pack(arguments: tuple[Any, ...]) -> bytes:
    return pickle.dumps(arguments, protocol=4)  # protocol 5 would keep arrays read-only


def call(function: Callable[..., Any], packed: bytes, times: int | None) -> tuple[Any, list[Any]]:
    """Returns the answer, and the log of each argument that keeps one."""
    arguments = _unpickle(packed)
    value = (
        _run(function, [arguments])[0]
        if times is None
        else _run(function, _copies(arguments, times))
    )
    return value, [a.grader_log for a in arguments if hasattr(a, "grader_log")]


def _run(function: Callable[..., Any], calls: Any) -> list[Any]:
    return [function(*arguments) for arguments in calls]


def _copies(arguments: tuple[Any, ...], times: int) -> Any:
    copiers = [
        (position, ndarray.copy if type(value) is ndarray else copy.deepcopy)
        for position, value in enumerate(arguments)
        if not isinstance(value, _SHARED)
    ]
    for _ in range(times):
        fresh = list(arguments)
        for position, copier in copiers:
            fresh[position] = copier(arguments[position])
        yield fresh
