"""Tells a module's experiments from the statements that its functions rely on."""

import ast
import dis
from types import CodeType
from typing import NamedTuple

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LOOPS = (ast.For, ast.While, ast.comprehension)


class _Names(NamedTuple):
    read: set[str]
    bound: set[str]


def experiments(
    statements: list[tuple[ast.stmt, CodeType]], graded: set[str], any_call: bool
) -> set[ast.stmt]:
    """Statements that may take long, and set nothing that a graded function uses.

    A library's function, such as sys.setrecursionlimit, is taken to be quick unless `any_call`.
    In a module that defines none of those functions, any name may be used from outside.
    """
    names = {statement: _global_names(code) for statement, code in statements}
    definitions: dict[str, list[_Names]] = {}
    binders: dict[str, list[_Names]] = {}
    data = set()
    for statement, own in names.items():
        for name in own.bound:
            binders.setdefault(name, []).append(own)
        if isinstance(statement, _DEFINITIONS):
            definitions.setdefault(statement.name, []).append(own)
            data |= own.bound - {statement.name}
        elif not isinstance(statement, ast.Import | ast.ImportFrom):
            data |= own.bound
    defined = set(definitions)
    needed = _reach(graded if graded & defined else set(binders), binders).read
    data &= needed
    slow = (*_LOOPS, ast.Call) if any_call else _LOOPS
    found = set()
    for statement, own in names.items():
        read, bound = _reach(own.read, definitions)
        if isinstance(statement, _DEFINITIONS) or (own.bound | (bound - defined)) & needed:
            continue
        if _changes(statement, needed, data):
            continue
        may_take_long = read & defined or any(isinstance(n, slow) for n in ast.walk(statement))
        if read & graded or (may_take_long and not read & data):
            found.add(statement)
    return found


def bound_by(code: CodeType) -> set[str]:
    """The global names that a statement sets."""
    return _global_names(code).bound


def _changes(statement: ast.stmt, needed: set[str], data: set[str]) -> bool:
    """As `table[0] = x`, `function.cache = {}` and `table.append(x)` do."""
    for node in ast.walk(statement):
        match node:
            case ast.Attribute(value, ctx=ast.Store()) | ast.Subscript(value, ctx=ast.Store()):
                wanted = needed
            case ast.Expr(ast.Call(ast.Attribute(value))):
                wanted = data
            case _:
                continue
        while isinstance(value, ast.Attribute | ast.Subscript):
            value = value.value
        if isinstance(value, ast.Name) and value.id in wanted:
            return True
    return False


def _reach(start: set[str], binders: dict[str, list[_Names]]) -> _Names:
    """The names, and all that the statements which bind them read and bind in turn."""
    reached, waiting = _Names(set(start), set()), list(start)
    for name in waiting:
        for names in binders.get(name, []):
            waiting += names.read - reached.read
            reached.read.update(names.read)
            reached.bound.update(names.bound)
    return reached


def _global_names(code: CodeType, at_top: bool = True) -> _Names:
    names = _Names(set(), set())
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            names.read.add(step.argval)
        elif step.opname == "STORE_GLOBAL" or (step.opname == "STORE_NAME" and at_top):
            names.bound.add(step.argval)
    for inner in (_global_names(c, False) for c in code.co_consts if isinstance(c, CodeType)):
        names.read.update(inner.read)
        names.bound.update(inner.bound)
    return names
