"""Compiles a submission's code with each top-level statement inside a `with` that watches it."""

import ast
import linecache
from collections.abc import Callable, Iterator
from importlib.util import decode_source
from types import CodeType
from typing import Any

GUARD = "__statement__"  # a builtin, so that the module's own names are as Python leaves them
UNCOMPILABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


def text_of(code: bytes, filename: str) -> str:
    """Also keeps the lines, for tracebacks and `inspect`."""
    try:
        text = decode_source(code)
    except (SyntaxError, ValueError, LookupError):
        # Saved in an older encoding. That mostly touches comments, which need not survive.
        text = code.decode("utf-8-sig", "replace")
    lines = [f"{line}\n" for line in text.split("\n")]  # splitlines splits at more than Python
    linecache.cache[filename] = (len(text), None, lines, filename)
    if "\0" in text:
        raise ValueError("the file is not UTF-8 text; save it again as UTF-8")
    return text


def split(tree: ast.Module) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The docstring and `__future__` imports, which must stay as they are, and the rest."""
    has_docstring = ast.get_docstring(tree, clean=False) is not None
    head, rest = tree.body[:has_docstring], tree.body[has_docstring:]
    head += filter(_is_future, rest)
    return head, [single for each in rest if not _is_future(each) for single in _singly(each)]


def _is_future(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def _singly(statement: ast.stmt) -> list[ast.stmt]:
    """So that `import matplotlib, numpy` still gives numpy."""
    if not isinstance(statement, ast.Import):
        return [statement]
    return [ast.copy_location(ast.Import([name]), statement) for name in statement.names]


def guarded(statement: ast.stmt, number: int) -> ast.stmt:
    at: Any = {"lineno": statement.lineno, "end_lineno": statement.lineno, "col_offset": 0}
    guard = ast.Call(ast.Name(GUARD, ast.Load(), **at), [ast.Constant(number, **at)], [], **at)
    return ast.With([ast.withitem(guard)], [statement], **at)


def compiled(body: list[ast.stmt], filename: str, flags: int = 0) -> CodeType:
    code: CodeType = compile(ast.Module(body, []), filename, "exec", flags, dont_inherit=True)
    return code


def compiled_without_faults(
    head: list[ast.stmt],
    body: list[ast.stmt],
    filename: str,
    flags: int,
    report: Callable[[BaseException], None],
) -> CodeType:
    """Leaves out, and reports, each statement that parses but is not allowed where it stands."""

    def compiles(statement: ast.stmt) -> bool:
        try:
            compiled([*head, statement], filename, flags)
        except UNCOMPILABLE as error:
            report(error)
            return False
        return True

    try:
        return compiled([*head, *body], filename, flags)
    except UNCOMPILABLE:
        return compiled([*head, *filter(compiles, body)], filename, flags)


def names_set_by(node: ast.AST) -> Iterator[str]:
    """Only to explain a later NameError."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            yield name
        case ast.alias(name, other_name):
            yield other_name or name.partition(".")[0]
        case _:
            for child in ast.iter_child_nodes(node):
                yield from names_set_by(child)
