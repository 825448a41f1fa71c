"""Compiles a submission's source, one top-level statement at a time."""

import __future__

import ast
import linecache
from collections.abc import Iterator
from importlib.util import decode_source
from types import CodeType

from autograder.sandbox.protocol import Source

# Annotations are never evaluated, so that a skipped import cannot take a `def` with it.
_FLAGS = __future__.annotations.compiler_flag
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

Problem = tuple[str, int, str]  # label, line, reason


def parse(source: Source, problems: list[Problem]) -> Iterator[tuple[ast.stmt, CodeType]]:
    """Adds to `problems` whatever does not compile."""
    text = _text_of(source)
    lines = text.split("\n")
    try:
        body = ast.parse(text, source.label).body
    except _UNPARSABLE as error:
        return problems.append(_problem(source, lines, error))
    for statement in _with_single_imports(body):
        try:
            tree = ast.Module([statement], [])
            yield statement, compile(tree, source.label, "exec", _FLAGS, True)
        except _UNPARSABLE as error:
            problems.append(_problem(source, lines, error))


def remember_lines(source: Source, file: str) -> None:
    """For tracebacks and `inspect`, since there is no file to read them from."""
    text = _text_of(source)
    lines = [f"{line}\n" for line in text.split("\n")]  # splitlines splits at more than Python
    for name in (source.label, file):
        linecache.cache[name] = (len(text), None, lines, name)


def _text_of(source: Source) -> str:
    try:
        return source.code.decode() if source.is_cell else decode_source(source.code)
    except (SyntaxError, ValueError, LookupError):
        # Saved in an older encoding. That mostly touches comments, which need not survive.
        return source.code.decode("utf-8-sig", "replace")


def _problem(source: Source, lines: list[str], error: BaseException) -> Problem:
    line = getattr(error, "lineno", None) or 1
    reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
    if b"\0" in source.code:
        reason = "the file is not UTF-8 text; save it again as UTF-8"
    code = "".join(lines[line - 1 : line]).strip().replace("\0", "")[:200]
    return source.label, line, f"{reason}\n    {code}".rstrip()


def _with_single_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """So that `import matplotlib, numpy` still gives numpy."""
    for statement in body:
        if isinstance(statement, ast.Import):
            yield from (ast.copy_location(ast.Import([n]), statement) for n in statement.names)
        else:
            yield statement


def is_plain_definition(statement: ast.stmt) -> bool:
    """Runs none of the submission's code, so it can neither hang nor end the worker."""
    return (
        isinstance(statement, ast.FunctionDef)
        and not statement.decorator_list
        and all(
            default is None or isinstance(default, ast.Constant)
            for default in [*statement.args.defaults, *statement.args.kw_defaults]
        )
    )
