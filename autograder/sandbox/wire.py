"""What a worker may send: plain data, of a size that is known before any of it is read.

A frame is two lengths, a JSON text, and the bytes of the arrays that the text mentions.
Requests travel the other way as pickles, which is safe because the worker trusts the grader.
"""

import math
import struct
from array import array
from collections import Counter, deque
from collections.abc import Mapping, Sequence, ValuesView
from dataclasses import dataclass
from json import JSONEncoder, loads
from numbers import Real
from typing import Any

from numpy import asarray, float32, float64, frombuffer, generic, int64, ndarray

HEADER = struct.Struct("<II")
MAX_TEXT_BYTES = 2_000_000
MAX_ARRAY_BYTES = 16_000_000
MAX_DEPTH = 20
MAX_KEYS = 10_000
_MAX_COLLISIONS = 16  # keys can be chosen to collide, which makes building a dict quadratic

_MAX_DIMENSIONS = 32
_SCALARS = {type(None), bool, int, float, str}
_NUMBERS = {int: int, int64: int, float: float, float64: float, float32: float}
_DTYPES = {"b": "?", "i": "<i8", "u": "<i8", "f": "<f8"}
_to_json = JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Garbled(Exception):
    """The bytes are not a frame."""


class Unsendable(Exception):
    """The value is past the limits of a frame."""


@dataclass(frozen=True, eq=False, repr=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing but itself."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


def encode(value: Any) -> bytes:
    encoder = _Encoder()
    try:
        text = _to_json(encoder.flatten(value, 0)).encode()
    except ValueError as error:  # an integer of thousands of digits
        raise Unsendable("it holds a number that is far too long") from error
    if len(text) > MAX_TEXT_BYTES:
        raise Unsendable("it is far larger than any right answer")
    return HEADER.pack(len(text), len(encoder.arrays)) + text + encoder.arrays


class _Encoder:
    def __init__(self) -> None:
        self.arrays = bytearray()
        self.items = self.cells = 0

    def flatten(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if kind in _NUMBERS:
            return _NUMBERS[kind](value)
        if depth > MAX_DEPTH:
            raise Unsendable(f"it is nested more than {MAX_DEPTH} deep")
        if kind is list:
            return self._items(value, depth)
        if kind is ndarray or isinstance(value, ndarray | generic):
            return self._array(asarray(value), depth)
        if isinstance(value, int | float | str):
            return value  # JSON writes a subclass as its base type
        if isinstance(value, tuple):
            return {"tuple": self._items(value, depth)}
        if isinstance(value, Mapping):
            return {"dict": self._items(value.items(), depth, MAX_KEYS)}
        if isinstance(value, set | frozenset):
            return {"set": self._items(value, depth, MAX_KEYS)}
        if isinstance(value, Sequence | deque | array | ValuesView):
            return self._items(value, depth)
        if isinstance(value, Real) or type(value).__module__ == "decimal":
            return float(value)
        return {"opaque": type(value).__name__[:60]}

    def _items(self, items: Any, depth: int, limit: int = MAX_TEXT_BYTES) -> list[Any]:
        self.items += len(items)
        if len(items) > limit or self.items > MAX_TEXT_BYTES // 2:
            raise Unsendable("it is far larger than any right answer")
        if (kinds := set(map(type, items))) <= _SCALARS:
            return list(items)
        if kinds <= _NUMBERS.keys():  # such as thousands of actions, picked by argmax
            return [_NUMBERS[type(item)](item) for item in items]
        return [v if type(v) in _SCALARS else self.flatten(v, depth + 1) for v in items]

    def _array(self, value: Any, depth: int) -> Any:
        self.cells += cells(value.shape)
        if 8 * self.cells > MAX_ARRAY_BYTES or value.ndim > _MAX_DIMENSIONS:
            raise Unsendable("it is far larger than any right answer")
        dtype = _DTYPES.get(value.dtype.kind)
        if dtype is None:
            return self.flatten(value.tolist(), depth + 1)
        if value.ndim == 0:
            return value.astype(dtype).item()
        self.arrays += value.astype(dtype, copy=False).tobytes()
        return {"array": [dtype, value.shape]}


def cells(shape: Sequence[int]) -> int:
    """Counts empty rows too: shape (10**9, 0) has no bytes, but cannot be listed."""
    return math.prod(filter(None, shape))


def frame_size(header: bytes | bytearray) -> int:
    text, arrays = HEADER.unpack_from(header)
    if text > MAX_TEXT_BYTES or arrays > MAX_ARRAY_BYTES:
        raise Garbled("a frame past the size limit")
    return int(HEADER.size + text + arrays)


def memory_needed(frame: bytes) -> int:
    """About the most bytes that the frame's value can take up, known without building it."""
    text, arrays = HEADER.unpack_from(frame)
    end = HEADER.size + text
    containers = frame.count(b"[", HEADER.size, end) + frame.count(b"{", HEADER.size, end)
    return int(arrays + 12 * text + 60 * containers)


def decode(frame: bytes) -> Any:
    try:
        if frame_size(frame) != len(frame):
            raise Garbled("a frame of the wrong length")
        end = HEADER.size + HEADER.unpack_from(frame)[0]
        return _Decoder(memoryview(frame)[end:]).build(loads(frame[HEADER.size : end].decode()), 0)
    except (ValueError, TypeError, RecursionError, struct.error) as error:
        raise Garbled("a frame that is not plain data") from error


def _require_spread(keys: list[Any]) -> None:
    if len(keys) > _MAX_COLLISIONS and max(Counter(map(hash, keys)).values()) > _MAX_COLLISIONS:
        raise Garbled("keys that collide")


class _Decoder:
    def __init__(self, arrays: memoryview) -> None:
        self.arrays = arrays
        self.cells = 0

    def build(self, node: Any, depth: int) -> Any:
        if type(node) in _SCALARS:
            return node
        if depth > MAX_DEPTH:
            raise Garbled("a frame nested too deep")
        if type(node) is list:
            return self._items(node, depth)
        match list(node.items()):
            case [("array", [dtype, list(shape)])] if dtype in _DTYPES.values():
                return self._array(dtype, shape)
            case [("tuple", list(items))]:
                return tuple(self._items(items, depth))
            case [("dict", list(pairs))] if len(pairs) <= MAX_KEYS:
                pairs = self._items(pairs, depth)
                if not all(type(pair) is tuple and len(pair) == 2 for pair in pairs):
                    raise Garbled("a dict that is not of pairs")
                _require_spread([key for key, _ in pairs])
                return dict(pairs)
            case [("set", list(items))] if len(items) <= MAX_KEYS:
                _require_spread(items := self._items(items, depth))
                return set(items)
            case [("opaque", str(name))]:
                return Opaque(name[:60])
        raise Garbled("an unknown kind of value")

    def _items(self, items: list[Any], depth: int) -> list[Any]:
        if _SCALARS.issuperset(map(type, items)):
            return items
        return [v if type(v) in _SCALARS else self.build(v, depth + 1) for v in items]

    def _array(self, dtype: str, shape: list[Any]) -> Any:
        if len(shape) > _MAX_DIMENSIONS or not all(
            type(n) is int and 0 <= n < 2**32 for n in shape
        ):
            raise Garbled("an impossible shape")
        self.cells += cells(shape)
        if 8 * self.cells > MAX_ARRAY_BYTES:
            raise Garbled("arrays past the size limit")
        values = frombuffer(self.arrays, dtype, math.prod(shape))
        self.arrays = self.arrays[values.nbytes :]
        return values.reshape(shape).copy()
