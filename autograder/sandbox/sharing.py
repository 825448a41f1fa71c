"""Mutable values of which two processes each hold a copy, kept equal at every message.

Each list, dict, array and so on gets a number when it first crosses. A message carries the contents
of those that have changed, one level deep, so that aliases and `is` hold as in one process.
"""

import random
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from operator import is_
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from autograder.sandbox.codecs import SCALARS, spread, state_of
from autograder.sandbox.library_values import is_pandas, is_tensor
from autograder.sandbox.objects import refill
from autograder.sandbox.stand_in import StandIn

# A tuple that begins with one of these stands for something else.
_SHARED, _NUMBER, _CLASS, _PATH = "\0", "\0number", "\0class", "\0path"
_FROZEN, _RANGE, _TEXTS = "\0frozenset", "\0range", "\0texts"
_DICTS = {dict, defaultdict, OrderedDict, Counter}
_CONTAINERS = {list, set, deque, *_DICTS}
_DICE = {random.Random, np.random.Generator, np.random.RandomState}
_PLAIN = {*SCALARS, np.int64, np.float64}
_BUILTIN_CLASSES = {k.__name__: k for k in (object, tuple, list, dict, set, *SCALARS)}
_SHORT = 100  # items; in a longer list of plain values, none is looked at
_MAX_UNFOLDED = 20_000_000  # items, with an alias counted each time, as `repr` would


class Shared:
    """One side's copies. `provided` are the modules whose classes both sides have.

    `sending` and `receiving` may replace each value that is not shared.
    """

    def __init__(
        self,
        in_worker: bool,
        provided: Collection[str],
        sending: Callable[[Any], Any] = lambda value: value,
        receiving: Callable[[Any], Any] = lambda value: value,
    ) -> None:
        self._in_worker, self._provided = in_worker, provided
        self._sending, self._receiving = sending, receiving
        self._values: dict[int, Any] = {}
        self._states: dict[int, Any] = {}  # as the other side has them
        self._numbers: dict[int, int] = {}  # by id
        self._last = int(in_worker)  # each side has every other number
        self._new: list[int] = []
        self._dropped: list[int] = []  # by the other side
        self._is_filling = False  # hashing a key may take a message of its own

    def outgoing(self, value: Any) -> list[Any]:
        """The value, the contents of what is new or has changed, and what is no longer held."""
        changes, dropped, values = [], [], self._values
        for number in () if self._is_filling else list(values):
            if _differs(values[number], self._states[number]):
                changes.append([number, None, self._contents(number)])
            elif sys.getrefcount(values[number]) <= 2:  # the table's, and this call's
                dropped.append(number)
                self._drop(number)
        flat = self._flat(value)
        for number in self._new:  # which grows
            shell = _shell(values[number])
            is_whole = shell is values[number]
            changes.append([number, shell, self._contents(number, is_whole)])
        self._new.clear()
        return [flat, changes, dropped]

    def incoming(self, flat: Any, changes: list[Any], dropped: list[int]) -> Any:
        """Raises ValueError, KeyError or the like for what `outgoing` would not write."""
        for number, shell, _ in changes:
            if shell is not None:
                is_class = self._in_worker and isinstance(shell, type)
                value = object.__new__(shell) if is_class else shell
                if not (self._in_worker or self._can_share(value)):
                    raise ValueError("a value that cannot be shared")
                self._values[number], self._numbers[id(value)] = value, number
        was_filling, self._is_filling = self._is_filling, True
        try:
            for number, _, contents in changes:
                if contents is not None:
                    self._fill(self._values[number], contents)
                self._states[number] = _state(self._values[number])
            value = self._whole(flat)
        finally:
            self._is_filling = was_filling
        if not self._in_worker and len(changes) > 1:
            _require_small([self._values[number] for number, _, _ in changes])
        self._dropped += dropped
        while self._dropped and not was_filling:
            if (number := self._dropped.pop()) in self._values:
                self._drop(number)
        changes.clear()  # it holds the new values
        return value

    def _drop(self, number: int) -> None:
        del self._numbers[id(self._values.pop(number))], self._states[number]

    def _can_share(self, value: Any) -> bool:
        kind = type(value)
        if kind in _CONTAINERS or kind is bytearray:
            return True
        if kind is np.ndarray:
            return bool(value.ndim) and value.dtype.kind in "biufc"
        if kind in _DICE or kind.__module__ in self._provided:  # the worker's own stay with it
            plain = not any(
                "__new__" in vars(each) for each in kind.__mro__[:-1]
            ) and "__dict__" in dir(kind)
            return not self._in_worker and (kind in _DICE or plain)
        is_library = kind.__module__.startswith(("pandas", "torch"))
        return is_library and (is_pandas(value) or (is_tensor(value) and not value.requires_grad))

    def _flat(self, value: Any) -> Any:
        kind = type(value)
        if kind in SCALARS:
            return self._sending(value) if kind is str else value
        if kind is tuple:
            return tuple(self._each(self._flat, value))
        if issubclass(kind, StandIn):
            return value
        if id(value) not in self._numbers and self._can_share(value):
            self._last += 2
            self._values[self._last], self._numbers[id(value)] = value, self._last
            self._new.append(self._last)
        if id(value) in self._numbers:
            return _SHARED, self._numbers[id(value)]
        return self._named(value) if self._in_worker else self._sending(value)

    def _named(self, value: Any) -> Any:
        """What a reply would turn into a plain number, or into a stand-in that equals nothing."""
        if isinstance(value, np.generic) and value.dtype.kind in "biuf" and value.itemsize <= 8:
            return _NUMBER, value.dtype.str, value.item()
        if type(value) is frozenset:
            return _FROZEN, *map(self._flat, value)
        if type(value) is range:
            return _RANGE, value.start, value.stop, value.step
        if type(value) is np.ndarray and value.dtype.kind in "UO":
            return _TEXTS, value.shape, value.dtype.kind, value.ravel().tolist()
        if isinstance(value, PurePath):
            return _PATH, str(value)
        if isinstance(value, type) and not issubclass(value, BaseException):
            is_builtin = _BUILTIN_CLASSES.get(value.__name__) is value
            if is_builtin or (value.__module__ in self._provided and "." not in value.__qualname__):
                return _CLASS, value.__module__, value.__name__
        return value

    def _whole(self, flat: Any) -> Any:
        if type(flat) is not tuple:
            return self._receiving(flat)
        tag = flat[0] if flat and type(flat[0]) is str else ""
        if tag == _SHARED:
            return self._values[flat[1]]
        if tag.startswith(_SHARED) and not self._in_worker:
            return self._unnamed(*flat)
        return tuple(self._each(self._whole, flat))

    def _unnamed(self, tag: str, *parts: Any) -> Any:
        if tag == _NUMBER and parts[0][1] in "biuf" and len(parts[0]) == 3:
            return np.dtype(parts[0]).type(parts[1])
        if tag == _PATH:
            return Path(self._receiving(*parts))
        if tag == _FROZEN:
            return frozenset(_hashable(list(map(self._whole, parts))))
        if tag == _RANGE and len(range(*parts)) <= _MAX_UNFOLDED:
            return range(*parts)
        if tag == _TEXTS and len(items := list(parts[2])) * _longest(items) <= _MAX_UNFOLDED:
            cells = np.fromiter(items, object, len(items)).reshape(parts[0])
            return (
                cells.astype(str) if parts[1] == "U" and set(map(type, items)) <= {str} else cells
            )
        if tag == _CLASS:
            module, name = parts
            is_provided = module in self._provided
            found = (vars(import_module(module)) if is_provided else _BUILTIN_CLASSES)[name]
            if isinstance(found, type) and found.__module__ == module:
                return found
        return tag, *parts

    def _each(self, change: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        if len(items) > _SHORT and _PLAIN.issuperset(map(type, items)):
            return list(items)
        return list(map(change, items))

    def _contents(self, number: int, is_sent_whole: bool = False) -> Any:
        value = self._values[number]
        state = self._states[number] = _state(value)
        if type(state) is tuple:
            return [state[0], self._each(self._flat, state[1])]
        return None if is_sent_whole else dice_state(value) if type(value) in _DICE else value

    def _fill(self, value: Any, contents: Any) -> None:
        if type(value) in _DICE:
            return set_dice_state(value, contents)
        if not _has_items(value):
            return refill(value, contents)
        keys, items = contents[0], self._each(self._whole, contents[1])
        _hashable(items if type(value) is set else keys)
        if type(value) in (list, set, deque):
            return refill(value, items)
        table = value if type(value) in _DICTS else vars(value)
        table.clear()
        for key, item in zip(keys, items, strict=True):
            table[key] = item
        return None


def _hashable(keys: list[Any]) -> list[Any]:
    """Raises ValueError if they were chosen to collide."""
    spread([key for key in keys if not issubclass(type(key), StandIn)])
    return keys


def _longest(items: list[Any]) -> int:
    return max((len(item) for item in items if type(item) is str), default=1)


def _has_items(value: Any) -> bool:
    """A container, or an object of a provided class."""
    kind = type(value)
    return kind in _CONTAINERS or not (
        kind in _DICE or kind in (np.ndarray, bytearray) or is_pandas(value) or is_tensor(value)
    )


def _shell(value: Any) -> Any:
    """What the other side starts its copy from."""
    kind = type(value)
    if kind is deque:
        return deque(maxlen=value.maxlen)
    if kind is defaultdict:
        return defaultdict(value.default_factory)
    return kind() if kind in _CONTAINERS else kind if _has_items(value) else value


def _state(value: Any) -> Any:
    """Its keys and items as a tuple, or else a list that is equal for equal contents."""
    kind = type(value)
    if kind in (list, set, deque):
        return [], list(value)
    if _has_items(value):
        table = value if kind in _DICTS else vars(value)
        return list(table), list(table.values())
    if kind is np.ndarray:
        return [value.shape, value.tobytes()]
    return [state_of(dice_state(value) if kind in _DICE else value)]


def _differs(value: Any, state: Any) -> bool:
    if type(value) is list:  # the commonest, without a copy
        return len(value) != len(state[1]) or not all(map(is_, value, state[1]))
    now = _state(value)
    if type(now) is list:
        return bool(now != state)
    return len(now[1]) != len(state[1]) or not all(map(is_, now[0] + now[1], state[0] + state[1]))


def _require_small(values: list[Any]) -> None:
    """A few lists that each hold the next one twice would take for ever to print."""
    sizes: dict[int, int] = {}

    def size(value: Any, depth: int) -> int:
        if id(value) not in sizes and depth < 100:
            sizes[id(value)] = 1  # should it hold itself
            items = value.values() if type(value) in _DICTS else value
            inner = (each for each in items if type(each) in _CONTAINERS or type(each) is tuple)
            sizes[id(value)] = len(items) + sum(size(each, depth + 1) for each in inner)
        return sizes.get(id(value), 1)

    if any(size(value, 0) > _MAX_UNFOLDED for value in values if type(value) in _CONTAINERS):
        raise ValueError("aliases that unfold without end")


def dice_state(dice: Any) -> Any:
    if isinstance(dice, random.Random):
        return dice.getstate()
    return dice.bit_generator.state if type(dice) is np.random.Generator else dice.get_state(False)


def set_dice_state(dice: Any, state: Any) -> None:
    if isinstance(dice, random.Random):
        return dice.setstate(state)
    inner = state["state"]
    if not (0 <= inner.get("pos", 0) <= 624 and 0 <= state.get("buffer_pos", 0) <= 4):
        raise ValueError("a position that numpy would read past its memory from")
    if type(dice) is np.random.Generator:
        dice.bit_generator.state = state
    else:
        dice.set_state(state)
    return None
