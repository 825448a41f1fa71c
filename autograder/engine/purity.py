"""Reads a check's code for what makes it safe to run out of turn. In doubt, the answer is no."""

import ast
import functools
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from autograder.engine.suite.check import Check
from autograder.engine.suite.solution import names_in

_KNOWN_DECORATORS = ("autograder.", "gradescope_utils.")  # each runs the check just once
_REPEATERS = (
    ast.For, ast.While, ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef,
    ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp,
)  # fmt: skip
_CONSTANTS = (type(None), int, float, str, bytes, range)


class _Outline(NamedTuple):
    """Of one file."""

    functions: dict[int, ast.FunctionDef]  # by the line of the first decorator
    sets_globals: bool


def keeps_nothing(check: Check) -> bool:
    """Whether it and the course's helpers that it calls use no global that could change."""
    functions = [check.layers[-1]]
    for function in functions:
        if _outline_of(function).sets_globals or function.__closure__:
            return False
        used = [function.__globals__.get(name) for name in names_in(function.__code__)]
        for value in [*used, function.__defaults__, function.__kwdefaults__]:
            if inspect.isfunction(value) and _is_the_courses(value):
                functions += [] if value in functions else [value]
            elif not _is_constant(value):
                return False
    return True


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_constant, value))
    is_code = inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value)
    return isinstance(value, _CONSTANTS) or (is_code and not _is_the_courses(value))


def _is_the_courses(code: Any) -> bool:
    module = code.__name__ if inspect.ismodule(code) else getattr(code, "__module__", None)
    return module is None or module.startswith("assignments.")  # None: such as a list's `append`


def calls_at_most_once(check: Check) -> bool:
    """With a second call, sending the first ones together would change their order."""
    *wrappers, body = check.layers
    if not all(w.__globals__["__name__"].startswith(_KNOWN_DECORATORS) for w in wrappers):
        return False
    if not (definition := _outline_of(body).functions.get(body.__code__.co_firstlineno)):
        return False
    paths = [path for statement in definition.body for path in _paths_to_student(statement)]
    match paths:
        case [[*outer, ast.Call(func=called), ast.Attribute() as method, ast.Attribute(), _]] | [
            [*outer, ast.Call(func=called), ast.Attribute() as method, _]
        ]:
            return called is method and not any(isinstance(node, _REPEATERS) for node in outer)
    return False


def _paths_to_student(node: ast.AST) -> Iterator[list[ast.AST]]:
    if isinstance(node, ast.Name) and node.id == "student":
        yield [node]
    for child in ast.iter_child_nodes(node):
        yield from ([node, *path] for path in _paths_to_student(child))


def _outline_of(function: Any) -> _Outline:
    path = Path(function.__code__.co_filename)
    return _outline(path.read_bytes()) if path.is_file() else _Outline({}, sets_globals=True)


@functools.lru_cache(maxsize=16)
def _outline(source: bytes) -> _Outline:
    tree = ast.parse(source)
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    return _Outline(
        {min([f.lineno, *(d.lineno for d in f.decorator_list)]): f for f in functions},
        b"global" in source and any(isinstance(node, ast.Global) for node in ast.walk(tree)),
    )
