"""Exceptions as data, so that one raised in a worker can be raised again in a check."""

import contextlib
import functools
import sys
from typing import Any

# These would end or skip the run, or pass for the grader's own.
_NEVER = ("autograder", "_pytest", "pytest", "unittest", "bdb", "asyncio")
_NEVER_BUILTIN = (KeyboardInterrupt, GeneratorExit, BaseException)
_MAX_BASES = 5


def is_error_type(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseException)


def type_parts(kind: type) -> list[Any]:
    bases = [base for base in kind.__bases__ if is_error_type(base)]
    return [kind.__module__, kind.__name__, *bases]


@functools.lru_cache(maxsize=1024)
def error_type(module: str, name: str, *bases: type) -> type:
    """The class itself where this process has it, and otherwise one with its name and bases."""
    known = vars(sys.modules[module]).get(name) if sys.modules.get(module) else None
    is_safe = is_error_type(known) and known not in _NEVER_BUILTIN
    if is_safe and isinstance(known, type) and known.__module__.partition(".")[0] not in _NEVER:
        return known
    if len(bases) > _MAX_BASES or not all(map(is_error_type, bases)):
        raise ValueError("not a kind of exception")
    return _look_alike(name[:60], *bases)


@functools.lru_cache(maxsize=1024)
def _look_alike(name: str, *bases: type) -> type:
    """Whichever module defines it, so that the reference's class of that name is the same."""
    if name == "BaseException":
        return Exception  # but SystemExit, which a check may expect, is found as itself
    return type(name, bases or (Exception,), {"__str__": _text, "__module__": "submission"})


def _text(error: BaseException) -> str:
    return str(vars(error).get("_text", BaseException.__str__(error)))


def error_parts(error: BaseException) -> list[Any]:
    attributes = {name: value for name, value in vars(error).items() if name[:1] != "_"}
    try:
        text = str(error)[:2000]
    except BaseException:  # its __str__ is the submission's code too
        text = ""
    return [type(error), list(error.args), attributes, text]


def rebuilt(kind: Any, arguments: list[Any], attributes: dict[str, Any], text: str) -> Any:
    """Runs no `__init__` but a builtin's, which sets the likes of `code` and `errno`."""
    if not is_error_type(kind):
        raise ValueError("not an exception")
    try:
        error = kind(*arguments) if kind.__module__ == "builtins" else kind.__new__(kind)
    except TypeError:
        error = _look_alike(kind.__name__)()
    error.args = tuple(arguments)
    vars(error).update({name: v for name, v in attributes.items() if name[:1] != "_"}, _text=text)
    return error


def portable(error: BaseException) -> BaseException:
    """For a worker, which cannot import a class that a suite defines."""
    for kind in type(error).__mro__:
        if kind.__module__ == "builtins":
            with contextlib.suppress(TypeError):
                plain = all(type(each) in (int, float, str, type(None)) for each in error.args)
                simple: BaseException = kind(*error.args) if plain else kind(str(error))
                return simple
    return Exception(str(error))
