"""The objects that a check holds stand-ins for, and what a Call may do besides call a function."""

import functools
import types
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.sandbox.call import Call
from autograder.sandbox.library_values import is_pandas, is_tensor
from autograder.sandbox.packing import Unpacker
from autograder.sandbox.stand_in import apply

# The targets of Calls that are neither a function's name nor, after a dot, a method's.
GET, SCRIPT, REFILL, FORGET, BACKWARD = ":get", ":script", ":refill", ":forget", ":backward"


class Missing(Exception):
    """The name is not defined, or the object is gone."""


@dataclass
class Graph:
    """A tensor that was computed from others, and the call's arguments that want gradients."""

    output: Any
    inputs: list[Any]


class Objects:
    """`find` gives what a name stands for in the submission, or raises Missing."""

    def __init__(self, find: Callable[[str], Any]) -> None:
        self._find = find
        self._by_number: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}  # by id
        self.count = 0
        self.inputs: list[Any] = []  # the latest call's tensors that want gradients

    def number_of(self, value: Any) -> int:
        if id(value) not in self._numbers:
            self._by_number[self.count], self._numbers[id(value)] = value, self.count
            self.count += 1
        return self._numbers[id(value)]

    def __getitem__(self, number: int) -> Any:
        if number not in self._by_number:
            raise Missing(number)
        return self._by_number[number]

    def stays_here(self, value: Any) -> bool:
        """An object of a class that the check knows is no mere list, though it may be one."""
        return id(type(value)) in self._numbers and type(value).__module__ != "builtins"

    def perform(
        self,
        call: Call,
        lent: Callable[[int], Any],
        used: list[Any],
        through: Callable[..., Any] | None = None,
    ) -> tuple[Any, list[Any]]:
        """`through` is called in place of the target, and is given it first."""
        function = self._function(call.target)
        function = functools.partial(through, function) if through else function
        unpacker = Unpacker(call.packed, self.__getitem__, lent)
        value, logs = call.perform(function, unpacker, used)
        self.inputs = unpacker.inputs
        return value, logs

    def _function(self, target: str) -> Callable[..., Any]:
        if target.startswith("."):
            return functools.partial(apply, target[1:])
        operations: dict[str, Callable[..., Any]] = {
            GET: self._find, REFILL: self._refill, FORGET: self._forget, BACKWARD: _backward,
        }  # fmt: skip
        if not callable(function := operations.get(target) or self._find(target)):
            raise Missing(target)
        return function

    def _refill(self, path: tuple[Any, ...], new: Any) -> None:
        refill(getattr(*path) if len(path) > 1 else self._find(*path), new)

    def _forget(self, first: int) -> None:
        for number in [number for number in self._by_number if number >= first]:
            del self._numbers[id(self._by_number.pop(number))]


def _backward(graph: Graph, gradient: Any) -> list[Any]:
    for tensor in graph.inputs:
        tensor.grad = None
    graph.output.backward(gradient, retain_graph=True)
    return [tensor.grad for tensor in graph.inputs]


def can_be_refilled(value: Any) -> bool:
    kinds = (list, dict, set, deque, bytearray, np.ndarray)
    return issubclass(type(value), kinds) or is_pandas(value) or is_tensor(value)


def refill(old: Any, new: Any) -> None:
    """Gives `old` the contents of `new`, in place."""
    if isinstance(old, np.ndarray):
        old[...] = new
    elif is_tensor(old):
        old.detach().copy_(new.detach())
    elif is_pandas(old):
        old.__init__(new)  # pandas has no other way to replace labels and values together
    elif isinstance(old, list | deque | bytearray):
        old.clear()
        old.extend(new)
    else:
        old.clear()
        old.update(new)


def find_in(module: types.ModuleType, name: str) -> Any:
    try:
        return getattr(module, name)
    except AttributeError:
        raise Missing(name) from None
