"""Puts markers into a solution that has none, so that its stubs keep only what it declares."""

import ast
from collections.abc import Collection, Iterator

from autograder.course.cutting import variables_set_by

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def marked(text: str, used: Collection[str]) -> str:
    """`used` are the words of the tests. A private helper that they do not name goes whole."""
    lines = text.split("\n")
    for first, last, indent, split_at in reversed(list(_blocks(ast.parse(text), lines, used))):
        block = lines[first - 1 : last]
        head = []
        if split_at:  # as in `def double(x): return 2 * x`
            line = block[0].encode()
            head, block[0] = [line[:split_at].decode().rstrip()], indent + line[split_at:].decode()
        begin, end = f"{indent}# BEGIN SOLUTION", f"{indent}# END SOLUTION"
        lines[first - 1 : last] = [*head, begin, *block, end]
    return "\n".join(lines)


def _blocks(
    scope: ast.Module | ast.ClassDef, lines: list[str], used: Collection[str]
) -> Iterator[tuple[int, int, str, int]]:
    """Of each: its first and last line, its indent, and where on the first it starts, if late."""
    done = 0
    for node in scope.body:
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        last, indent = node.end_lineno or first, _indent(lines[first - 1])
        if first <= done or first == getattr(scope, "lineno", 0):
            continue  # it shares its line
        if isinstance(node, _FUNCTIONS):
            last = _with_remarks(lines, last, indent)
        is_private = getattr(node, "name", "").startswith("_") and "__" not in vars(node)["name"]
        if is_private and vars(node)["name"] not in used and isinstance(scope, ast.Module):
            yield first, (done := last), indent, 0
        elif isinstance(node, ast.ClassDef):
            yield from _blocks(node, lines, used)
        elif isinstance(node, _FUNCTIONS):
            body = node.body[ast.get_docstring(node) is not None :]
            if not all(map(_is_empty, body)):
                yield _body(body[0], last, lines, indent)
        elif isinstance(scope, ast.Module) and not _is_given(node, used):
            yield first, (done := last), indent, 0


def _body(start: ast.stmt, last: int, lines: list[str], outer: str) -> tuple[int, int, str, int]:
    first = min(each.lineno for each in [start, *getattr(start, "decorator_list", [])])
    if len(indent := _indent(lines[start.lineno - 1])) < start.col_offset:
        return first, last, outer + ("\t" if "\t" in outer else "    "), start.col_offset
    while lines[first - 2].strip()[:1] in ("#", "") and not lines[first - 2].endswith(
        ('"""', "'''")
    ):
        first -= 1
    return first, last, indent, 0


def _with_remarks(lines: list[str], last: int, indent: str) -> int:
    for number, line in enumerate(lines[last:], last + 1):
        if line.strip() and not (line.strip()[0] == "#" and len(_indent(line)) > len(indent)):
            break
        last = number if line.strip() else last
    return last


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _is_empty(node: ast.stmt) -> bool:
    words = ast.unparse(node)
    return words in ("pass", "...") or words.startswith("raise NotImplementedError")


def _is_given(node: ast.stmt, used: Collection[str]) -> bool:
    """Imports, the docstring, types, and constants that no test reads."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
            return True
        case ast.Try(body):
            return all(isinstance(each, ast.Import | ast.ImportFrom) for each in body)
        case ast.Assign(_, value) | ast.AnnAssign(_, _, value) if value:
            if isinstance(value, ast.Call):
                maker = ast.unparse(value.func).rpartition(".")[2]
                return maker in ("namedtuple", "NamedTuple", "TypeVar", "NewType", "Enum")
            names = variables_set_by(node)
            is_simple = isinstance(value, ast.Constant | ast.UnaryOp)
            is_alias = isinstance(value, ast.Subscript) and names[:1] and names[0][0].isupper()
            return bool(is_simple or is_alias) and not any(name in used for name in names)
    return False
