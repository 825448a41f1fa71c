"""Puts one edit at a time into the submission's loaded functions. It runs in a worker.

The patched code counts its steps, so that an edit that never ends is stopped alike on any machine.
"""

import __future__

import ast
import builtins
import contextlib
import functools
import gc
import linecache
import os
import sys
from collections.abc import Iterator
from pathlib import PurePath
from time import process_time
from types import CodeType, FunctionType
from typing import Any

from autograder.files import digest
from autograder.sandbox import cells, statements
from autograder.sandbox.call import Call
from autograder.sandbox.finder import Finder
from autograder.sandbox.mends import BLOCKS, Edit, Function, edits_of
from autograder.sandbox.packing import Packer, Unpacker

_STEP = "__step__"
_MAX_NODES = 3000  # of the functions that are edited, together
_STEPS_A_SECOND = 500_000
_HEAVY_SECONDS = 5e-5  # for a step, and far past what load alone could make it take
_POSTPONED = __future__.annotations.compiler_flag


class OutOfSteps(BaseException):
    """Which the submission's own `except Exception` must not catch."""


class _Patchable:
    """A function or method: its syntax, and the live function that was made from it."""

    def __init__(
        self, number: int, tree: Function, module: ast.AST, owner: str, live: list[FunctionType]
    ) -> None:
        self.number, self.tree, self.module, self.owner = number, tree, module, owner
        self.live, self.filename = live, live[0].__code__.co_filename
        self.name = f"{owner}.{tree.name}".lstrip(".")
        self._filters = [n.ifs for n in ast.walk(tree) if isinstance(n, ast.comprehension)]
        self._calls: dict[tuple[int, str], ast.Expr] = {}
        self.unedited = self.compiled([])

    def compiled(self, fields: list[tuple[ast.AST, str, Any]]) -> CodeType:
        with contextlib.ExitStack() as undo:

            def put(node: ast.AST, field: str, value: Any) -> None:
                undo.callback(setattr, node, field, getattr(node, field))
                setattr(node, field, value)

            for change in fields:
                put(*change)
            for node, field in list(_blocks(self.tree)):
                put(node, field, [self._step(node.lineno, field), *getattr(node, field)])
            for conditions in self._filters:
                conditions.append(self._step(self.tree.lineno, "body").value)
                undo.callback(conditions.pop)
            top: Any = self.tree
            if self.owner:  # for `super()`, and names that begin with two underscores
                top = ast.parse(f"class {self.owner.rpartition('.')[2]}: pass").body[0]
                top.body = [self.tree]
            code = statements.compiled([top], self.filename, _POSTPONED)
        return next(each for each in _codes_in(code) if each.co_name == self.tree.name)

    def _step(self, line: int, field: str) -> ast.Expr:
        if (line, field) not in self._calls:
            call: Any = ast.parse(f"{_STEP}('{self.number} {line} {field}')").body[0]
            self._calls[line, field] = call
        return self._calls[line, field]

    def install(self, code: CodeType) -> None:
        for function in self.live:
            function.__code__ = code


def _blocks(node: Any) -> Iterator[tuple[Any, str]]:
    for field in BLOCKS:
        if block := getattr(node, field, None):
            yield node, field
            for statement in block:
                yield from _blocks(statement)
    for handler in getattr(node, "handlers", ()):
        yield from _blocks(handler)
    for case in getattr(node, "cases", ()):
        for statement in case.body:
            yield from _blocks(statement)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes_in(inner)


def _definitions(node: ast.AST, owner: str = "") -> Iterator[tuple[Function, str]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield child, owner
        elif isinstance(child, ast.ClassDef):
            yield from _definitions(child, f"{owner}.{child.name}".lstrip("."))
        elif not isinstance(child, ast.expr):
            yield from _definitions(child, owner)


class _Patcher:
    def __init__(self) -> None:
        self.finder = next(each for each in sys.meta_path if isinstance(each, Finder))
        self.functions: list[_Patchable] = []
        self.edits: list[tuple[_Patchable, Edit]] = []
        self.current: int | None = None
        self.reached: set[str] = set()
        self.allowed, self.steps, self.started = 0, 0, 0.0
        everything = gc.get_objects()
        cache = type(functools.cache(len))
        self.caches = [c for c in everything if type(c) is cache and self._is_own(c.__wrapped__)]
        live: dict[str, dict[tuple[str, int], list[FunctionType]]] = {}
        for each in everything:
            if self._is_own(each):
                code = each.__code__
                place = (code.co_name, code.co_firstlineno)
                live.setdefault(code.co_filename, {}).setdefault(place, []).append(each)
        vars(builtins)[_STEP] = self.step
        for filename in sorted(live):
            with contextlib.suppress(*statements.UNCOMPILABLE):
                self._add(filename, live[filename])

    def _is_own(self, function: Any) -> bool:
        return type(function) is FunctionType and self.finder.is_own(function.__code__.co_filename)

    def _add(self, filename: str, live: dict[tuple[str, int], list[FunctionType]]) -> None:
        parse = cells.parse_cell if filename in self.finder.cells else ast.parse
        module = parse("".join(linecache.getlines(filename)), filename)
        for tree, owner in _definitions(module):
            first_line = min(node.lineno for node in [tree, *tree.decorator_list])
            if found := live.get((tree.name, first_line)):
                function = _Patchable(len(self.functions), tree, module, owner, found)
                function.install(function.unedited)
                self.functions.append(function)

    def step(self, block: str) -> bool:
        self.steps += 1
        if self.steps > self.allowed:
            raise OutOfSteps
        self.reached.add(block)
        return True

    def label(self, filename: str) -> str:
        if filename in self.finder.cells:
            return filename
        return os.path.relpath(filename, self.finder.root).replace(os.sep, "/")


_patcher = functools.cache(_Patcher)


def use(number: int | None, steps: int) -> bool:
    """Puts in that edit, or none, and allows so many steps. False if the edit is not Python."""
    patcher = _patcher()
    patcher.allowed, patcher.steps, patcher.started = steps, 0, process_time()
    if number == patcher.current:
        return True
    if patcher.current is not None:
        function = patcher.edits[patcher.current][0]
        function.install(function.unedited)
    patcher.current, patcher.reached = None, set()
    for cache in patcher.caches:
        cache.cache_clear()
    if number is not None:
        function, edit = patcher.edits[number]
        try:
            function.install(function.compiled(edit.fields))
        except (*statements.UNCOMPILABLE, TypeError):
            return False
        patcher.current = number
    return True


def steps_taken() -> tuple[int, int]:
    """Since `use`, and what they cost in ordinary steps: a library may work long within one."""
    steps, seconds = _patcher().steps, process_time() - _patcher().started
    return steps, steps if seconds < _HEAVY_SECONDS * (1000 + steps) else int(
        seconds * _STEPS_A_SECOND
    )


def blocks_reached() -> list[str]:
    """Since the edit was put in. Each begins with the number of its function."""
    return sorted(_patcher().reached)


def functions_in(blocks: list[str]) -> list[str]:
    numbers = sorted({int(block.partition(" ")[0]) for block in blocks})
    return [_patcher().functions[number].name for number in numbers]


def list_edits(names: list[str], provided: list[str]) -> list[tuple[Any, ...]]:
    """Of these functions, the likeliest first: file, line, function, code, rank, loss of code.

    `provided` are the course's own files, which a student cannot mend.
    """
    patcher, room = _patcher(), _MAX_NODES
    patcher.edits = []
    for function in (f for name in names for f in patcher.functions if f.name == name):
        is_provided = any(map(PurePath(function.filename).match, provided))
        if not is_provided and (size := sum(1 for _ in ast.walk(function.tree))) <= room:
            room -= size
            patcher.edits += [(function, e) for e in edits_of(function.tree, function.module)]
    patcher.edits.sort(key=lambda pair: pair[1].rank)

    @functools.cache
    def place(function: _Patchable, line: int) -> tuple[str, int, str, str]:
        code = linecache.getline(function.filename, line).strip()[:200]
        return patcher.label(function.filename), line, function.name, code

    return [(*place(each, edit.line), edit.rank, edit.loses_code) for each, edit in patcher.edits]


def sort_by_answer(
    function: Any, call: Call, numbers: list[int], steps: int
) -> list[tuple[str, int]]:
    """For each edit, a mark that is the same for the same answer, and what it cost.

    Most edits raise or change nothing, so the grader then has few answers to judge.
    """
    marks = []
    for number in numbers:
        mark = "not Python"
        try:
            if use(number, steps):
                answer, mark = call.perform(function, Unpacker(call.packed), []), f"of {number}"
                with contextlib.suppress(Exception):  # what cannot be packed stands alone
                    packer = Packer(answer)
                    mark = mark if packer.lent else digest(packer.packed)
        except BaseException as error:
            mark = type(error).__name__
        steps_used, cost = steps_taken()
        marks.append((OutOfSteps.__name__ if steps_used > steps else mark, cost))
    return marks
