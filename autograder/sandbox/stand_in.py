"""An object that stays in one process, as the other process holds it.

The same stand-in serves for the submission's objects in a check, and a check's in a worker.
"""

import copy
import functools
import inspect
import sys
import types
from collections.abc import Callable
from numbers import Number
from typing import Any, NamedTuple

from autograder.errors import CourseError
from autograder.sandbox.exceptions import portable

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or"
# These take a second operand, which may be the very value that the check expects.
OPERATORS = {f"__{form}{name}__" for name in _ARITHMETIC.split() for form in ("", "r", "i")}
OPERATORS |= {"__lt__", "__le__", "__gt__", "__ge__", "__contains__"}
_OTHERS = """call len iter next reversed getitem setitem delitem bool str repr format hash eq ne int
    float complex index round abs neg pos invert enter exit instancecheck subclasscheck"""
SPECIAL = OPERATORS | {f"__{name}__" for name in _OTHERS.split()}
_FORWARDED: tuple[str, ...] = (
    "__name__",
    "__qualname__",
    "__doc__",
    "__dict__",
    "__bases__",
    "__self__",
)
_FORWARDED += ("__mro__", "__code__", "__defaults__", "__kwdefaults__", "__annotations__")
_FORWARDED += ("__dataclass_fields__", "__abstractmethods__", "__init__")
_BY_FUNCTION: dict[str, Callable[..., Any]] = {
    "__getattr__": getattr, "__setattr__": setattr, "__delattr__": delattr,
    "__copy__": copy.copy, "__deepcopy__": copy.deepcopy,
}  # fmt: skip
_BUILTIN_KINDS = {
    "builtins.generator": types.GeneratorType, "builtins.function": types.FunctionType,
    "builtins.property": property,
}  # fmt: skip


class Observed(NamedTuple):
    """A call's answer, its arguments as it left them, and what it printed."""

    value: Any
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    printed: str


def apply(name: str, subject: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Carries out on the object itself what was done to its stand-in."""
    if name in _BY_FUNCTION:
        return _BY_FUNCTION[name](subject, *arguments)
    if name in SPECIAL:
        kind = type(subject)  # as Python finds it: a mock's, for one, is not passed `self`
        if (owner := next((each for each in kind.__mro__ if name in vars(each)), None)) is None:
            raise AttributeError(name)
        method = vars(owner)[name]
        bound = method.__get__(subject, kind) if hasattr(type(method), "__get__") else method
        return bound(*arguments, **keywords)
    return getattr(subject, name)(*arguments, **keywords)


def description(value: Any) -> str:
    """The names of its class and their ancestors, a bar, and its special and public methods."""
    kind: Any = type(value)
    return _described(kind)


@functools.lru_cache(maxsize=256)
def _described(kind: type) -> str:
    members: dict[str, Any] = {}
    for ancestor in reversed(kind.__mro__[:-1]):
        members |= vars(ancestor)
    methods = (
        name
        for name, member in members.items()
        if (
            member is not None if name in SPECIAL else inspect.isfunction(member) and name[0] != "_"
        )
    )
    ancestors = (f"{each.__module__}.{each.__name__}" for each in kind.__mro__[:-1])
    return f"{' '.join(ancestors) or 'builtins.object'}|{' '.join(sorted(methods))}"


class Home:
    """Where some objects live. `ask` has a method of one of them called there."""

    def __init__(self, name: str, ask: Callable[..., Any]) -> None:
        self.name, self.ask = name, ask
        self.is_busy = False  # a message is being read, so no other can be sent
        self.names: dict[int, str] = {}  # by number, of those that a ported suite has imported
        self._known: dict[tuple[int, str], StandIn] = {}

    def stand_in(self, number: int, described: str) -> "StandIn":
        """The same one each time, so that `is` holds."""
        if (number, described) not in self._known:
            self._known[number, described] = new = object.__new__(_class_for(described))
            StandIn.__init__(new, self, number)
        return self._known[number, described]


class StandIn:
    __slots__ = ("__weakref__", "_home", "_number")
    _home: Home
    _number: int
    _description = ""
    _methods: frozenset[str] = frozenset()

    def __init__(self, home: Home, number: int) -> None:
        object.__setattr__(self, "_home", home)
        object.__setattr__(self, "_number", number)

    def __getattr__(self, name: str) -> Any:
        is_of_class = name in SPECIAL and "builtins.type|" in self._description
        if name.startswith("__") and name not in _FORWARDED and not is_of_class:  # many are probed
            raise AttributeError(name)
        if name in self._methods:
            return Method(self, name)
        return self._home.ask("__getattr__", (self, name), {})

    def __setattr__(self, name: str, value: Any) -> None:
        self._home.ask("__setattr__", (self, name, value), {})

    def __delattr__(self, name: str) -> None:
        self._home.ask("__delattr__", (self, name), {})

    def __copy__(self) -> Any:
        return self._home.ask("__copy__", (self,), {})

    def __deepcopy__(self, memo: Any) -> Any:
        return self._home.ask("__deepcopy__", (self,), {})

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object>"

    def __mro_entries__(self, bases: Any) -> Any:
        raise CourseError(
            "A check cannot subclass a class of the submission, which lives in another process. "
            "Put the subclass in a `provided` file, or set the method on an object instead."
        )

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` knows a base class that both sides have, such as a provided one."""
        for ancestor in self._description.partition("|")[0].split():
            module, _, name = ancestor.rpartition(".")
            found = vars(sys.modules.get(module) or object).get(name) or _BUILTIN_KINDS.get(
                ancestor
            )
            is_data = module.partition(".")[0] in ("builtins", "collections", "numpy", "pandas")
            is_data |= module in ("abc", "typing")  # as bases, they say nothing
            if ancestor in _BUILTIN_KINDS or (
                isinstance(found, type)
                and not (is_data or name == "Tensor" or issubclass(found, Number | BaseException))
                and not issubclass(found, tuple | list | dict | set | str | StandIn)
            ):
                return found  # type: ignore[return-value]
        return type(self)


class Method(NamedTuple):
    """Calling it takes one message, where fetching it first would take two."""

    subject: StandIn
    name: str

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self.subject._home.ask(self.name, (self.subject, *arguments), keywords)

    def observe(self, /, *arguments: Any, **keywords: Any) -> Observed:
        seen = self.subject._home.ask(self.name, (self.subject, *arguments), keywords, True)
        return seen._replace(arguments=seen.arguments[1:])  # type: ignore[no-any-return]

    def __getattribute__(self, name: str) -> Any:
        return self.__getattr__(name) if name == "__doc__" else tuple.__getattribute__(self, name)

    def __getattr__(self, name: str) -> Any:
        """Those of the method itself, or of a mock that has taken its place."""
        if name.startswith("_") and name not in ("__name__", "__doc__"):
            raise AttributeError(name)
        return getattr(self.subject._home.ask("__getattr__", (self.subject, self.name), {}), name)

    def __reduce__(self) -> Any:
        return getattr, (self.subject, self.name)


def _forwarder(name: str) -> Callable[..., Any]:
    def forward(self: StandIn, /, *arguments: Any, **keywords: Any) -> Any:
        if self._home.is_busy:  # as when it is a dict's key
            return getattr(object, name)(self, *arguments)
        if name in ("__eq__", "__ne__", "__instancecheck__", "__subclasscheck__") and not (
            isinstance(arguments[0], StandIn) and arguments[0]._home is self._home
        ):  # an object that claims to equal everything equals no plain value
            return NotImplemented if name in ("__eq__", "__ne__") else False
        if name == "__exit__" and arguments[1]:
            arguments = (type(error := portable(arguments[1])), error, None)
        return self._home.ask(name, (self, *arguments), keywords)

    return forward


def _comparer(name: str, base: type) -> Callable[[StandIn, Any], Any]:
    forward = _forwarder(name)

    def compare(self: StandIn, other: Any) -> Any:
        is_plain = issubclass(type(other), base) and not self._home.is_busy
        return getattr(base, name)(base(self), other) if is_plain else forward(self, other)

    return compare


@functools.lru_cache(maxsize=256)
def _class_for(described: str) -> type[StandIn]:
    ancestors, _, methods = described.partition("|")
    names = frozenset(methods.split())
    members: dict[str, Any] = {name: _forwarder(name) for name in names & SPECIAL}
    members |= {"__slots__": (), "_description": described, "_methods": names - SPECIAL}
    for base in (tuple, list):  # a namedtuple, say, is compared here with a plain one
        if f"builtins.{base.__name__}" in ancestors.split():
            members |= {name: _comparer(name, base) for name in ("__eq__", "__ne__")}
            members.setdefault("__hash__", None)
    members["__doc__"] = property(lambda self: self.__getattr__("__doc__"))
    members["__init__"] = property(lambda self: self.__getattr__("__init__"))
    return type(ancestors.partition(" ")[0].rpartition(".")[2][:60], (StandIn,), members)
