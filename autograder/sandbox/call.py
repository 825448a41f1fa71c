"""A call that a check makes, and how it is carried out, in a worker or beside a debugger."""

import copyreg
import functools
import pickle
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from io import BytesIO
from itertools import repeat
from typing import Any

from numpy import dtype, ndarray
from numpy.random import Generator

_SHARED = (type(None), bool, int, float, str, Generator)  # a generator must run on
_MUTABLE = {ndarray, list, tuple, dict, set}  # a tuple may hold any of the others
_MAX_BLOCK_BYTES = 2_000_000
MAX_HELD_BYTES = 8_000_000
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


def unpack(packed: bytes) -> Any:
    return _Unpacker(BytesIO(packed)).load()


@dataclass(unsafe_hash=True)
class Call:
    """Equal to another if they ask the same. Later changes to the arguments leave it as it was."""

    target: str
    arguments: tuple[Any, ...] = field(default=(), compare=False)
    keywords: dict[str, Any] = field(default_factory=dict, compare=False)
    times: int | None = None  # for a list of that many answers
    live: bool = False  # of the reference: it depends on the submission, so no record holds it
    packed: bytes = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.packed = pack((self.arguments, self.keywords))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"arguments": (), "keywords": {}}

    def perform(self, function: Callable[..., Any], used: list[Any]) -> tuple[Any, list[Any]]:
        """The answer, and the log of each argument that keeps one. Of each call, if many.

        The function gets copies of the arguments, which are added to `used`.
        """
        arguments, keywords = unpack(self.packed)
        if self.times is None:
            used.append((arguments, keywords))
            return function(*arguments, **keywords), _logs([*arguments, *keywords.values()])
        columns = [_copies(value, self.times) for value in [*arguments, *keywords.values()]]
        rows = zip(*columns, strict=True) if columns else repeat((), self.times)
        keeps_logs = bool(_logs([*arguments, *keywords.values()]))
        answers, logs, split = [], [], len(arguments)
        for row in rows:
            used.append(row if len(used) * len(self.packed) < MAX_HELD_BYTES else None)
            named = dict(zip(keywords, row[split:], strict=True)) if keywords else {}
            answer = function(*row[:split], **named)
            # Each is kept as it was, whatever a later call does to it.
            answers.append(deepcopy(answer) if type(answer) in _MUTABLE else answer)
            if keeps_logs:
                logs.append(_logs(row))
        return answers, logs


def _logs(arguments: Iterable[Any]) -> list[Any]:
    return [argument.grader_log for argument in arguments if hasattr(argument, "grader_log")]


def _copies(value: Any, times: int) -> Iterable[Any]:
    if isinstance(value, _SHARED):
        return repeat(value, times)
    if type(value) is ndarray and value.ndim and value.nbytes * times < _MAX_BLOCK_BYTES:
        return iter(value[None].repeat(times, axis=0))  # a third of the cost of one copy each
    if type(value) is ndarray:
        return map(ndarray.copy, repeat(value, times))
    return map(unpack, repeat(pack(value), times))
