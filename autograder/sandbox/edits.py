"""Small changes to a module's functions, one at a time."""

import ast
import copy
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_NEIGHBOURS = {
    "max": ["min", "mean"],
    "min": ["max"],
    "argmax": ["argmin"],
    "argmin": ["argmax"],
    "sum": ["mean"],
    "zeros": ["ones"],
    "any": ["all"],
    "all": ["any"],
}
_DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Break, ast.Continue, ast.Raise, ast.Return)

Changes = Callable[[ast.AST], Iterable[ast.AST]]


class Mutant(NamedTuple):
    module: str
    function: str
    line: int
    before: str
    after: str
    source: str  # the whole module

    def diff(self) -> list[str]:
        return [
            f"@@ {self.module}.py, line {self.line}, in {self.function}",
            *(f"- {line.strip()}" for line in self.before.splitlines()),
            *(f"+ {line.strip()}" for line in self.after.splitlines()),
        ]


def identity(function: str, before: str, after: str) -> tuple[str, ...]:
    """Without spaces and brackets, in which versions of Python differ."""
    return (function, *(re.sub(r"[\s()]", "", text) for text in (before, after)))


def _functions(body: list[ast.stmt], prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    for statement in body:
        if isinstance(statement, ast.FunctionDef):
            yield prefix + statement.name, statement
        elif isinstance(statement, ast.ClassDef):
            yield from _functions(statement.body, f"{prefix}{statement.name}.")


def mutants_of(module: str, source: str, *more: Changes) -> Iterator[Mutant]:
    """`more` are further kinds of change: each gives what may stand in the place of a node."""
    lines = [line.encode() for line in source.split("\n")]  # a node's columns count bytes
    seen = set()
    for name, function in _functions(ast.parse(source).body):
        nodes: list[Any] = [n for part in function.args.defaults for n in ast.walk(part)]
        nodes += nodes_of(function)
        usual = usual_changes(nodes)
        for node in nodes:
            for changed in chain(usual(node), *(changes(node) for changes in more)):
                first, last = node.lineno - 1, node.end_lineno
                head, tail = lines[first][: node.col_offset], lines[last - 1][node.end_col_offset :]
                after = head + _text(changed).encode() + tail
                whole = b"\n".join([*lines[:first], after, *lines[last:]]).decode()
                if whole not in seen:
                    seen.add(whole)
                    before = b"\n".join(lines[first:last]).decode()
                    yield Mutant(module, name, node.lineno, before, after.decode(), whole)


def nodes_of(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[Any]:
    body = function.body[1:] if ast.get_docstring(function) else function.body
    return [node for statement in body for node in ast.walk(statement)]


def usual_changes(nodes: list[Any]) -> Changes:
    """Those that suit both mutants and hints, for any of a function's `nodes`."""
    names = {index.id for node in nodes for index in indices(node) if isinstance(index, ast.Name)}
    return partial(_changes, index_names=sorted(names))


def _text(changed: ast.AST) -> str:
    binds_loosely = isinstance(changed, ast.BinOp | ast.BoolOp | ast.IfExp)
    return f"({ast.unparse(changed)})" if binds_loosely else ast.unparse(changed)


def altered(node: ast.AST, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def indices(node: ast.AST) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _changes(node: ast.AST, index_names: list[str]) -> Iterator[ast.AST]:
    if isinstance(node, _DROPPABLE):
        yield ast.Pass()
    match node:
        case ast.BinOp(left, operator, right):
            yield from (altered(node, op=other()) for other in _OPERATORS.get(type(operator), []))
            yield from (left, right)
        case ast.BoolOp(operator, values):
            yield from (altered(node, op=other()) for other in _OPERATORS[type(operator)])
            yield from values
        case ast.AugAssign(_, operator):
            yield from (altered(node, op=other()) for other in _OPERATORS.get(type(operator), []))
        case ast.Compare(_, [operator]):
            yield from (altered(node, ops=[kind()]) for kind in _OPERATORS.get(type(operator), []))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.IfExp(_, body, otherwise):
            yield from (body, otherwise, altered(node, body=otherwise, orelse=body))
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            nearby = [value // 100, value + 1] if value >= 1000 else [value + 1, value - 1]
            yield from map(ast.Constant, nearby)
        case ast.Constant(float(value)):
            yield from map(
                ast.Constant, [value + 1, *([value * 2, value**0.25] if 0 < value < 1 else [])]
            )
        case ast.Attribute(_, name) if name in _NEIGHBOURS:
            yield from (altered(node, attr=other) for other in _NEIGHBOURS[name])
        case ast.Name(name) if name in ("max", "min", "any", "all"):
            yield ast.Name(_NEIGHBOURS[name][0], ast.Load())
        case ast.Call(ast.Attribute(_, "abs") | ast.Name("abs"), [argument]):
            yield argument
        case ast.Subscript():
            yield from _index_changes(node, index_names)


def _index_changes(node: ast.Subscript, names: list[str]) -> Iterator[ast.AST]:
    old = indices(node)
    choices = [old[::-1]] if len(old) > 1 else []
    for position, index in enumerate(old):
        if isinstance(index, ast.Name):
            others = [ast.Constant(0), *(ast.Name(n, ast.Load()) for n in names if n != index.id)]
            choices += [[*old[:position], other, *old[position + 1 :]] for other in others]
    for choice in choices:
        yield altered(node, slice=ast.Tuple(choice, ast.Load()) if len(choice) > 1 else choice[0])
