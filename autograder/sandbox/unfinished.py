"""Tells a stub from a function that was written, but still raises NotImplementedError."""

import ast
import linecache
import os
from collections.abc import Iterator

from autograder.sandbox import cells

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def sizes(tree: ast.AST) -> Iterator[tuple[_Function, int]]:
    """Each function, and how many statements it has that do something other than raise."""
    for function in (node for node in ast.walk(tree) if isinstance(node, _Function)):
        yield function, sum(map(_does_something, ast.walk(function))) - 1


def _does_something(node: ast.AST) -> bool:
    match node:
        case ast.Raise() | ast.Pass() | ast.Expr(ast.Constant()):
            return False
    return isinstance(node, ast.stmt)


def size_at(label: str, line: int, name: str) -> int | None:
    """In a worker: the size of the function in which this frame of a traceback lies."""
    for filename in list(linecache.cache):
        if filename == label or filename.endswith(os.sep + label.rpartition("/")[2]):
            parse = cells.parse_cell if filename == label else ast.parse
            for function, size in sizes(parse("".join(linecache.getlines(filename)), filename)):
                if function.name == name and function.lineno <= line <= (function.end_lineno or 0):
                    return size
    return None
