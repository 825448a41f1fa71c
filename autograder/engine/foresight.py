"""Tells which call a check will make for each case, where that can be known beforehand."""

import ast
import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

from autograder.engine.bench import Bench, PackedRequest, Request
from autograder.engine.collection import Check

MAX_CALL_BYTES = 100_000  # calls are kept, and a larger one gains nothing from company
_KNOWN_DECORATORS = ("autograder.", "gradescope_utils.")  # each runs the check just once
_REPEATERS = (
    ast.For, ast.While, ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef,
    ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp,
)  # fmt: skip


class _Reached(BaseException):
    """Stops a check at its call."""


def foresee(check: Check, runs: Sequence[Callable[[], Any]], bench: Bench) -> list[PackedRequest]:
    """One call for each run, or none at all. No answer comes before it, so none can change it."""
    if len(runs) < 2 or not _calls_at_most_once(check):
        return []
    try:
        with _noting_clocks() as clocks:  # a check that times its call must wait for it
            first = _call_of(check, runs[0], bench)
        requests = [_call_of(check, run, bench) for run in runs]
    except KeyboardInterrupt:
        raise
    except BaseException:  # the real run will report it
        return []
    return requests if requests[0] == first and not clocks else []


def _call_of(check: Check, run: Callable[[], Any], bench: Bench) -> PackedRequest:
    found = []

    def stop(request: Request) -> NoReturn:
        found.append(request.packed())
        raise _Reached

    try:
        with bench.using(ask=stop), contextlib.suppress(_Reached):
            run()
    finally:
        check.forget()
        bench.forget()
    [request] = found
    if request.function != check.function or len(request.arguments) > MAX_CALL_BYTES:
        raise LookupError("no call that can be sent ahead")
    return request


@contextlib.contextmanager
def _noting_clocks() -> Iterator[list[Any]]:
    clocks: list[Any] = []

    def note(frame: Any, event: str, called: Any) -> None:
        if event == "c_call" and (called.__module__ == "time" or called.__name__.endswith("now")):
            clocks.append(called)

    if sys.getprofile():  # someone is profiling the grader
        yield clocks
        return
    sys.setprofile(note)
    try:
        yield clocks
    finally:
        sys.setprofile(None)


def _calls_at_most_once(check: Check) -> bool:
    """With a second call, sending the first ones together would change their order."""
    *wrappers, body = check.layers
    if not all(w.__globals__["__name__"].startswith(_KNOWN_DECORATORS) for w in wrappers):
        return False
    code = body.__code__
    if not (definition := _definitions(code.co_filename).get(code.co_firstlineno)):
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


def _definitions(file: str) -> dict[int, ast.FunctionDef]:
    """By the first line of each, which is that of its first decorator."""
    return _parse(Path(file).read_bytes()) if Path(file).is_file() else {}


@functools.lru_cache(maxsize=16)
def _parse(source: bytes) -> dict[int, ast.FunctionDef]:
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return {min([f.lineno, *(d.lineno for d in f.decorator_list)]): f for f in functions}
