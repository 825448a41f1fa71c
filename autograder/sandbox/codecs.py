"""Values as JSON that means the same under every Python and numpy.

One list of codecs serves a worker's replies, the record, and the record's keys. A value becomes a
scalar, a list, or `{tag: parts}`. Each medium says where raw bytes go.
"""

import dataclasses
import importlib
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, ValuesView
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

SCALARS = {type(None), bool, int, float, str}
_NUMBERS = {int: int, np.int64: int, float: float, np.float64: float, np.float32: float}
_DTYPES = {np.dtype(code).newbyteorder("<").str for code in "?bhiqBHIQefdFD"}
_LONG_TABLE = 200  # rows; as columns, one loads many times faster
_MAX_COLLISIONS = 16  # keys can be chosen to collide, which makes building a dict quadratic
MAX_CELLS = 2_000_000


class Codec(NamedTuple):
    """`parts` takes a value apart into simpler ones, from which `build` makes it again."""

    tag: str
    fits: Callable[[Any], bool]
    parts: Callable[[Any], Sequence[Any]]
    build: Callable[..., Any]
    staff_only: bool = False  # building it runs code or takes much memory, so no worker may


def cells(shape: Sequence[int]) -> int:
    """Counts empty rows too: shape (10**9, 0) has no bytes, but cannot be listed."""
    return math.prod(filter(None, shape))


def _is(*kinds: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, kinds)


def _array_parts(array: Any) -> list[Any]:
    dtype = array.dtype.newbyteorder("<")
    return [dtype.str, list(array.shape), array.astype(dtype, copy=False).tobytes()]


def _array(dtype: str, shape: list[int], data: bytes) -> Any:
    if dtype not in _DTYPES or not all(type(n) is int and n >= 0 for n in shape):
        raise ValueError("an impossible array")
    if not data and cells(shape) > MAX_CELLS:
        raise ValueError("too many empty rows")
    return np.frombuffer(data, dtype).reshape(shape).copy()


def _is_long_table(rows: Any) -> bool:
    """Tuples of one length, with one type of number in each place, as in a trace."""
    if type(rows) is not list or len(rows) <= _LONG_TABLE or set(map(type, rows)) != {tuple}:
        return False
    if len(set(map(len, rows))) > 1 or not set(map(type, chain(*rows))) <= {bool, int, float}:
        return False
    return bool(rows[0]) and all(
        len(set(map(type, column))) == 1 and -(2**63) <= min(column) <= max(column) < 2**63
        for column in zip(*rows, strict=True)
    )


def _columns(rows: list[Any]) -> list[Any]:
    return [np.array(column, type(column[0])) for column in zip(*rows, strict=True)]


def _spread(keys: Sequence[Any]) -> Sequence[Any]:
    if len(keys) > _MAX_COLLISIONS and max(Counter(map(hash, keys)).values()) > _MAX_COLLISIONS:
        raise ValueError("keys that collide")
    return keys


def _in_order(items: Any) -> list[Any]:
    return sorted(items, key=repr)


def _is_our_dataclass(value: Any) -> bool:
    return dataclasses.is_dataclass(value) and type(value).__module__.startswith("autograder.")


def _dataclass_parts(value: Any) -> list[Any]:
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return [f"{type(value).__module__}.{type(value).__qualname__}", fields]


def _dataclass(path: str, fields: dict[str, Any]) -> Any:
    module, _, name = path.removeprefix("autograder.").rpartition(".")
    return getattr(importlib.import_module(f"autograder.{module}"), name)(**fields)


def _generator(state: dict[str, Any]) -> Any:
    bits = getattr(np.random, state["bit_generator"])()
    bits.state = state
    return np.random.Generator(bits)


# The first that fits is used.
CODECS = [
    Codec("array", _is(np.ndarray), _array_parts, _array),
    Codec("tuple", _is(tuple), list, lambda *items: items),
    Codec(
        "table", _is_long_table, _columns,
        lambda *columns: list(zip(*(column.tolist() for column in columns), strict=True)),
        staff_only=True,
    ),
    Codec(
        "dict", _is(Mapping), lambda table: [list(table), list(table.values())],
        lambda keys, values: dict(zip(_spread(keys), values, strict=True)),
    ),
    Codec("set", _is(set), _in_order, lambda *items: set(_spread(items))),
    Codec("frozenset", _is(frozenset), _in_order, lambda *items: frozenset(_spread(items))),
    Codec("bytearray", _is(bytearray), lambda data: [bytes(data)], lambda data: bytearray() + data),
    Codec("complex", _is(complex), lambda z: [z.real, z.imag], complex),
    Codec("type", _is_our_dataclass, _dataclass_parts, _dataclass, staff_only=True),
    Codec(
        "generator", _is(np.random.Generator), lambda rng: [rng.bit_generator.state], _generator,
        staff_only=True,
    ),
]  # fmt: skip
_BY_TAG = {codec.tag: codec for codec in CODECS}


class Writer:
    """A medium says how to store bytes, and what to do with a value that no codec fits."""

    is_staffs = True

    def store(self, data: bytes) -> Any:
        raise NotImplementedError

    def other(self, value: Any) -> Any:
        raise NotImplementedError

    def write(self, value: Any) -> Any:
        kind = type(value)
        if kind in SCALARS:
            return value
        if kind is list and len(value) <= _LONG_TABLE:
            return self.write_all(value)
        if isinstance(value, bytes):
            return {"bytes": self.store(bytes(value))}
        if isinstance(value, np.ndarray | np.generic):
            value = np.asarray(value)
            if value.dtype.char == "g":
                value = value.astype(float)
            if not value.ndim or value.dtype.newbyteorder("<").str not in _DTYPES:
                return self.write(value.tolist())
        elif isinstance(value, int | float | str):
            return value  # JSON writes a subclass as its base type
        for codec in CODECS:
            if (self.is_staffs or not codec.staff_only) and codec.fits(value):
                return {codec.tag: self.write_all(codec.parts(value))}
        if isinstance(value, Sequence | ValuesView):
            return self.write_all(value)
        if isinstance(value, Real) or kind.__module__ == "decimal":
            return float(value)
        return self.other(value)

    def write_all(self, items: Any) -> list[Any]:
        if (kinds := set(map(type, items))) <= SCALARS:
            return list(items)
        if kinds <= _NUMBERS.keys():  # such as thousands of actions, picked by argmax
            return [_NUMBERS[type(item)](item) for item in items]
        return [item if type(item) in SCALARS else self.write(item) for item in items]


class Reader:
    """Raises ValueError, TypeError or the like for what no Writer would write."""

    is_staffs = True

    def load(self, stored: Any) -> bytes:
        raise NotImplementedError

    def other(self, tag: str, parts: Any) -> Any:
        raise ValueError("an unknown kind of value")

    def read(self, node: Any) -> Any:
        if type(node) in SCALARS:
            return node
        if type(node) is list:
            return self.read_all(node)
        [(tag, parts)] = node.items()
        if tag == "bytes":
            return self.load(parts)
        codec = _BY_TAG.get(tag)
        if codec and type(parts) is list and (self.is_staffs or not codec.staff_only):
            return codec.build(*self.read_all(parts))
        return self.other(tag, parts)

    def read_all(self, nodes: list[Any]) -> list[Any]:
        if SCALARS.issuperset(map(type, nodes)):
            return nodes
        return [node if type(node) in SCALARS else self.read(node) for node in nodes]
