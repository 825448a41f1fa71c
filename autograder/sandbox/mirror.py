"""The worker's half of a ported suite, where a call must look as if it ran in the test's process.

A message is a value with its shared parts, and what has changed around it: files, prints, patches
and the state of the global random generators. `engine/ported/mirror.py` is the other half.
"""

import contextlib
import importlib
import inspect
import io
import os
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from autograder.sandbox.exceptions import is_error_type, rebuilt
from autograder.sandbox.shared_folder import SharedFolder
from autograder.sandbox.sharing import Shared, dice_state, set_dice_state

GLOBAL_DICE: dict[str, Any] = {"random": random.random.__self__, "numpy": np.random.rand.__self__}  # type: ignore[attr-defined]
Patch = tuple[Any, str, Any]  # an owner, a name in it, and what takes its place
_PYTHONS_OWN = {*vars(ModuleType("")), "__file__", "__cached__", "__builtins__", "__all__"}
_MAX_PRINTED = 500_000  # characters a call


class Mirror:
    def __init__(self, provided: list[str]) -> None:
        self._shared = Shared(True, provided)
        self._folder = SharedFolder(os.getcwd())
        self._working_folder: str | None = None  # the test's, if it has changed it
        self._folder.watch_all_writes()
        self._streams: dict[str, io.StringIO] = {}  # those that the test has redirected
        self._warnings: list[warnings.WarningMessage] = []
        self._dice: dict[str, Any] = {}  # the states of those that the test has seeded

    def perform(self, function: Callable[..., Any], message: list[Any]) -> list[Any]:
        arguments, keywords, named, folder = self.incoming(message)
        if folder != self._working_folder:
            is_here = folder and self._folder.name_of(folder)
            os.chdir(folder if is_here else self._folder.root)
            self._working_folder = folder
        around = message[3]
        patches = [(importlib.import_module(module), name, new) for module, name, new in named]
        for name in around["streams"]:
            patches.append((sys, name, self._streams.setdefault(name, io.StringIO())))
        with patched(patches), self._catching_warnings(around["warnings"]):
            value = function(*arguments, **dict(keywords))
        del arguments, keywords  # so that they are shared no longer than the submission holds them
        return self.outgoing(value)

    @contextlib.contextmanager
    def _catching_warnings(self, is_wanted: bool) -> Iterator[None]:
        if not is_wanted:
            yield
            return
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                yield
            finally:
                self._warnings += caught

    def incoming(self, message: list[Any]) -> Any:
        around = message[3]
        self._folder.apply(around["files"])
        for name, state in around["dice"].items():
            if name == "torch":
                importlib.import_module(name).set_rng_state(state)
            else:
                set_dice_state(GLOBAL_DICE[name], state)
                self._dice[name] = dice_key(name)
        return self._shared.incoming(*message[:3])

    def outgoing(self, value: Any) -> list[Any]:
        around: list[list[Any]] = []
        for name, stream in list(self._streams.items()):
            if stream.closed:
                del self._streams[name]
            elif stream.tell():
                around.append([name, stream.getvalue()[:_MAX_PRINTED]])
                stream.truncate(stream.seek(0))
        around += [["warning", each.category, str(each.message)] for each in self._warnings[:100]]
        self._warnings.clear()
        around += [["file", *change] for change in self._folder.changes().items()]
        for name, before in self._dice.items():
            if (now := dice_key(name)) != before:
                self._dice[name] = now
                around.append(["dice", name, global_state(name)])
        return [*self._shared.outgoing(value), around]


def global_state(name: str) -> Any:
    return sys.modules[name].get_rng_state() if name == "torch" else dice_state(GLOBAL_DICE[name])


def dice_key(name: str) -> Any:
    """Equal for as long as that global generator stands still."""
    state = global_state(name)
    if name != "numpy":
        return state if name == "random" else state.numpy().tobytes()
    return state["state"]["key"].tobytes(), state["state"]["pos"], state["has_gauss"]


@contextlib.contextmanager
def patched(patches: list[Patch]) -> Iterator[None]:
    before = [(owner, name, getattr(owner, name)) for owner, name, _ in patches]
    for owner, name, value in patches:
        setattr(owner, name, value)
    try:
        yield
    finally:
        for owner, name, value in before:
            setattr(owner, name, value)


@dataclass
class ErrorNamed:
    """Arrives as an exception of the first of these classes that the modules have."""

    names: list[str]
    modules: list[str]
    plain: BaseException  # has its arguments, and stands in where there is no such class

    def __reduce__(self) -> Any:
        return _error_named, (self.names, self.modules, self.plain)


def _error_named(names: list[str], modules: list[str], plain: BaseException) -> Any:
    found = (getattr(sys.modules.get(module), name, None) for name in names for module in modules)
    kind = next(filter(is_error_type, found), None)
    return rebuilt(kind, list(plain.args), {}, str(plain)) if kind else plain


# The grader has the worker run these.


def names_of(module: ModuleType) -> list[tuple[str, str]]:
    """Each name in it. A module, or a class under its own name, comes with where it is from."""

    def origin(name: str, value: Any) -> str:
        if (
            isinstance(value, type)
            and vars(sys.modules.get(value.__module__, sys)).get(name) is value
        ):
            return f"{value.__module__}:{name}"
        return value.__name__ if isinstance(value, ModuleType) else ""

    return [(n, origin(n, value)) for n, value in vars(module).items() if n not in _PYTHONS_OWN]


def run_again(module: Any) -> None:
    if module.__loader__:  # a notebook has none
        module.__loader__.exec_module(module)


def source_of(subject: Any) -> tuple[list[str], int]:
    return inspect.getsourcelines(subject)


def parameters_of(subject: Any) -> list[tuple[str, int, tuple[Any, ...], tuple[Any, ...]]]:
    """Of each: its name, its kind, and its default and annotation where it has them."""
    return [
        (p.name, int(p.kind), (p.default,) * (p.default is not p.empty),
         (p.annotation,) * (p.annotation is not p.empty))
        for p in inspect.signature(subject).parameters.values()
    ]  # fmt: skip


def class_of(subject: Any) -> type:
    return type(subject)


def is_subclass(subject: Any, classes: Any) -> bool:
    return issubclass(subject, classes)


def nothing() -> None:
    """For the changes that a call made before it raised."""
