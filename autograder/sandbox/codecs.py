"""Values as JSON that means the same under every Python and numpy.

One list of codecs serves a worker's replies, the record, and the record's keys. A value becomes a
scalar, a list, or `{tag: parts}`. Each medium says where raw bytes go. Any other object stays
where it is, and the reader gets a stand-in for it.
"""

import dataclasses
import datetime
import functools
import importlib
import marshal
import math
from array import array
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable, ItemsView, KeysView, Mapping, Sequence, ValuesView
from copy import deepcopy
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from autograder.sandbox import exceptions
from autograder.sandbox import library_values as libraries
from autograder.sandbox.objects import Graph, Objects
from autograder.sandbox.stand_in import Home, StandIn, description

SCALARS = {type(None), bool, int, float, str}
_NUMBERS = {int: int, np.int64: int, float: float, np.float64: float, np.float32: float}
_DTYPES = {np.dtype(code).newbyteorder("<").str for code in "?bhiqBHIQefdFD"}
_LONG_TABLE = 200  # rows; as columns, one loads many times faster
_MAX_COLLISIONS = 16  # keys can be chosen to collide, which makes building a dict quadratic
_MAX_CLASSES = 200  # in one value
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


def _array_parts(values: Any) -> list[Any]:
    dtype = values.dtype.newbyteorder("<")
    return [dtype.str, list(values.shape), values.astype(dtype, copy=False).tobytes()]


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


def spread(keys: Sequence[Any]) -> Sequence[Any]:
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


def _pairs(table: Any) -> list[Any]:
    return [list(table), list(table.values())]


def _dict(keys: list[Any], values: list[Any]) -> dict[Any, Any]:
    return dict(zip(spread(keys), values, strict=True))


def _default_parts(table: defaultdict[Any, Any]) -> list[Any]:
    """With what a missing key would get, unless that is a tree without end."""
    default = table.default_factory() if table.default_factory else None
    is_endless = getattr(default, "default_factory", None) is table.default_factory
    return _pairs(table) + [default] * (not is_endless)


def _defaultdict(keys: list[Any], values: list[Any], *default: Any) -> Any:
    factory = functools.partial(deepcopy, *default) if default else None
    return defaultdict(factory, _dict(keys, values))


@functools.lru_cache(maxsize=64)
def _named_tuple(name: str, *fields: str) -> Any:
    return namedtuple(name, fields[:100], rename=True)


def _in_iso(kind: Any) -> Codec:
    return Codec(kind.__name__, _is(kind), lambda value: [value.isoformat()], kind.fromisoformat)


def _fraction(above: int, below: int) -> Fraction:
    return Fraction(above, below)  # never from text, whose exponent could be huge


def _decimal(text: str) -> Decimal:
    if abs((number := Decimal(text)).adjusted()) > 4000:  # as an int, it would fill the memory
        raise ValueError("a number that is far too long")
    return number


# The first that fits is used.
CODECS = [
    Codec("array", _is(np.ndarray), _array_parts, _array),
    Codec(
        "namedtuple", lambda value: isinstance(value, tuple) and hasattr(value, "_fields"),
        lambda value: [[type(value).__name__, *value._fields], *value],
        lambda names, *items: _named_tuple(*names)(*items),
    ),
    Codec("tuple", _is(tuple), list, lambda *items: items),
    Codec(
        "table", _is_long_table, _columns,
        lambda *columns: list(zip(*(column.tolist() for column in columns), strict=True)),
        staff_only=True,
    ),
    Codec("defaultdict", _is(defaultdict), _default_parts, _defaultdict),
    Codec("counter", _is(Counter), _pairs, lambda *both: Counter(_dict(*both))),
    Codec("ordered", _is(OrderedDict), _pairs, lambda *both: OrderedDict(_dict(*both))),
    Codec("dict", _is(Mapping), _pairs, _dict),
    Codec("set", _is(set), _in_order, lambda *items: set(spread(items))),
    Codec("frozenset", _is(frozenset), _in_order, lambda *items: frozenset(spread(items))),
    Codec("keys", _is(KeysView), list, lambda *keys: dict.fromkeys(spread(keys)).keys()),
    Codec("deque", _is(deque), lambda d: [list(d), d.maxlen], lambda a, most: deque([*a], most)),
    Codec("bytearray", _is(bytearray), lambda data: [bytes(data)], lambda data: bytearray() + data),
    Codec("complex", _is(complex), lambda z: [z.real, z.imag], complex),
    Codec("fraction", _is(Fraction), Fraction.as_integer_ratio, _fraction),
    Codec("decimal", _is(Decimal), lambda number: [str(number)], _decimal),
    Codec("marker", lambda v: v is NotImplemented, lambda _: [], lambda: NotImplemented),
    Codec("error type", exceptions.is_error_type, exceptions.type_parts, exceptions.error_type),
    Codec("error", _is(BaseException), exceptions.error_parts, exceptions.rebuilt),
    Codec("pandas", libraries.is_pandas_scalar, libraries.scalar_parts, libraries.scalar),
    Codec("index", libraries.is_a("pandas", "Index"), libraries.index_parts, libraries.index),
    Codec("series", libraries.is_a("pandas", "Series"), libraries.series_parts, libraries.series),
    Codec("frame", libraries.is_a("pandas", "DataFrame"), libraries.frame_parts, libraries.frame),
    Codec("tensor", libraries.is_tensor, libraries.tensor_parts, libraries.tensor),
    Codec("tracked", _is(libraries.Tracked), lambda t: [t.tensor, t.graph], libraries.Tracked),
    *map(_in_iso, (datetime.datetime, datetime.date, datetime.time)),
    Codec(
        "timedelta", _is(datetime.timedelta), lambda d: [d.days, d.seconds, d.microseconds],
        datetime.timedelta,
    ),
    Codec("type", _is_our_dataclass, _dataclass_parts, _dataclass, staff_only=True),
    Codec(
        "generator", _is(np.random.Generator), lambda rng: [rng.bit_generator.state], _generator,
        staff_only=True,
    ),
]  # fmt: skip
# A case may hold one. One that is an answer stays where it is, as it may be in mid-episode.
ENVIRONMENT = Codec(
    "environment", libraries.is_made_environment, libraries.environment_parts,
    libraries.environment, staff_only=True,
)  # fmt: skip
_BY_TAG = {codec.tag: codec for codec in [*CODECS, ENVIRONMENT]}


class Writer:
    """Keeps bytes as they are. A value that no codec fits is put in `objects`."""

    is_staffs = True

    def __init__(self, objects: Objects | None = None) -> None:
        self.objects = objects
        self._classes: dict[str, int] = {}

    def store(self, data: bytes) -> Any:
        return data

    def other(self, value: Any) -> Any:
        if self.objects is None:
            return self.stand_in(-1, description(value))
        return self.stand_in(self.objects.number_of(value), description(value))

    def stand_in(self, number: int, described: str) -> Any:
        """A class is described once, and afterwards given by its position."""
        known = self._classes.get(described)
        self._classes.setdefault(described, len(self._classes))
        return {"object": [number, described if known is None else known]}

    def foreign(self, value: StandIn) -> Any:
        return self.stand_in(value._number, value._description)

    def write(self, value: Any) -> Any:
        kind = type(value)
        if kind in SCALARS:
            return value
        if kind is list and len(value) <= _LONG_TABLE:
            return self.write_all(value)
        if issubclass(kind, StandIn):
            return self.foreign(value)
        if self.objects and (kind is Graph or self.objects.stays_here(value)):
            return self.other(value)
        if isinstance(value, bytes):
            return {"bytes": self.store(bytes(value))}
        if isinstance(value, np.ndarray | np.generic):
            value = np.asarray(value)
            if value.dtype.char == "g":
                value = value.astype(float)
            if not value.ndim or value.dtype.newbyteorder("<").str not in _DTYPES:
                return self.write(value.tolist())
        elif isinstance(value, int | float | str):  # a subclass, whose methods stay behind
            base: Any = next(base for base in (int, float, str) if isinstance(value, base))
            return base.__getnewargs__(value)[0]
        elif self.objects and libraries.is_tensor(value) and value.grad_fn is not None:
            value = libraries.Tracked(value.detach(), Graph(value, self.objects.inputs))
        for codec in CODECS:
            if (self.is_staffs or not codec.staff_only) and codec.fits(value):
                return {codec.tag: self.write_all(codec.parts(value))}
        if isinstance(value, list | range | array | ValuesView | ItemsView):
            return self.write_all(value)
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

    def __init__(self, home: Home | None = None) -> None:
        self.home = home or Home("", lambda *_: NotImplemented)
        self.numbers: list[int] = []  # of the objects that it has met
        self._classes: list[str] = []

    def load(self, stored: Any) -> bytes:
        return bytes(stored)

    def other(self, tag: str, parts: Any) -> Any:
        match tag, parts:
            case "object", [int(number), str(described)] if len(self._classes) < _MAX_CLASSES:
                self._classes.append(described)
            case "object", [int(number), int(position)]:
                described = self._classes[position]
            case _:
                raise ValueError("an unknown kind of value")
        self.numbers.append(number)
        return self.home.stand_in(number, described)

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


def state_of(value: Any) -> bytes:
    """To tell whether it changes. Its own pickle would also show what a library has cached."""
    return marshal.dumps(Writer().write(value), 2)
