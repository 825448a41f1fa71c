"""Calling a function as checks expect, whether in a worker or beside a debugger."""

import copyreg
import functools
import pickle
from collections.abc import Callable, Container, Iterable
from copy import deepcopy
from io import BytesIO
from itertools import repeat
from typing import Any

from numpy import dtype, ndarray
from numpy.random import Generator

_SHARED = (type(None), bool, int, float, str, Generator)  # a generator must run on
_MUTABLE = {ndarray, list, tuple, dict, set}  # a tuple may hold any of the others
_MAX_BLOCK_BYTES = 2_000_000
_USUAL_TYPES = {dtype(name): name for name in ("?", "i8", "f8")}


def pack(arguments: Any) -> bytes:
    _Packer(packed := BytesIO(), protocol=4).dump(arguments)  # 5 would keep arrays read-only
    return packed.getvalue()


def _reduce_array(array: Any) -> Any:
    """numpy's own way takes several times as long over a small array."""
    if name := _USUAL_TYPES.get(array.dtype):
        return _restore_array, (array.shape, name, array.tobytes())
    return array.__reduce__()


def _restore_array(shape: tuple[int, ...], name: str, data: bytes) -> Any:
    return ndarray(shape, name, data).copy()


class _Packer(pickle.Pickler):
    dispatch_table = copyreg.dispatch_table | {ndarray: _reduce_array}


class _Unpacker(pickle.Unpickler):
    # Left to itself, pickle imports each module again for every name that it meets.
    find_class = staticmethod(functools.cache(pickle.Unpickler(BytesIO()).find_class))


def _unpack(packed: bytes) -> Any:
    return _Unpacker(BytesIO(packed)).load()


def call(function: Callable[..., Any], packed: bytes, times: int | None) -> tuple[Any, list[Any]]:
    """Returns the answer, and the log of each argument that keeps one. Of each call, if many."""
    arguments = _unpack(packed)
    if times is None:
        return _run(function, [arguments], ())[0], _logs(arguments)
    columns = [_copies(argument, times) for argument in arguments]
    calls: Iterable[Any] = zip(*columns, strict=True) if columns else repeat((), times)
    if not _logs(arguments):
        return _run(function, calls, _MUTABLE), []
    calls = list(calls)
    return _run(function, calls, _MUTABLE), list(map(_logs, calls))


def _logs(arguments: tuple[Any, ...]) -> list[Any]:
    return [argument.grader_log for argument in arguments if hasattr(argument, "grader_log")]


def _run(function: Callable[..., Any], calls: Iterable[Any], copied: Container[type]) -> list[Any]:
    """Answers of the `copied` types are kept as they were, whatever a later call does to them."""
    return [
        deepcopy(value) if type(value := function(*arguments)) in copied else value
        for arguments in calls
    ]


def _copies(value: Any, times: int) -> Iterable[Any]:
    if isinstance(value, _SHARED):
        return repeat(value, times)
    if type(value) is ndarray and value.ndim and value.nbytes * times < _MAX_BLOCK_BYTES:
        return iter(value[None].repeat(times, axis=0))  # a third of the cost of one copy each
    if type(value) is ndarray:
        return map(ndarray.copy, repeat(value, times))
    return map(_unpack, repeat(pack(value), times))
