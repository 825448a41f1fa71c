"""A small change to the text of one function, which is how most mistakes are written."""

import ast
import re
import textwrap
from typing import NamedTuple, cast

from autograder.course.cutting import variables_set_by


def definitions(source: str) -> dict[str, ast.stmt]:
    """Of each function, class, `Class.method` and variable. The first, where one was wrapped."""
    found: dict[str, ast.stmt] = {}
    scopes = [("", ast.parse(source).body)]
    for prefix, body in scopes:
        for statement in body:
            own = vars(statement).get("name")
            for name in [own] if own else variables_set_by(statement):
                found.setdefault(prefix + name, statement)
            if isinstance(statement, ast.ClassDef) and not prefix:
                scopes.append((f"{own}.", statement.body))
    return found


def with_members(source: str, name: str, code: str) -> str:
    """Adds code to the end of a class, where it takes the place of what has the same names."""
    kind = cast(ast.ClassDef, definitions(source)[name])
    lines, end = source.split("\n"), kind.end_lineno
    start = lines[kind.body[-1].lineno - 1]
    added = textwrap.indent(code, start[: len(start) - len(start.lstrip())])
    return "\n".join([*lines[:end], "", added, *lines[end:]])


class Change(NamedTuple):
    function: str
    old: str
    new: str

    def places_in(self, source: str) -> list[tuple[int, int]]:
        """Where it has the old text: as whole words, outside docstrings, spaced anyhow."""
        is_script = self.function.endswith(".py")
        function = ast.parse(source) if is_script else definitions(source)[self.function]
        docstrings = {
            number
            for node in ast.walk(function)
            if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Module)
            and ast.get_docstring(node)
            for number in _line_numbers(node.body[0])
        }
        searched = set(_line_numbers(function)) - docstrings
        text = "\n".join(
            line if number in searched else "\0" * len(line)
            for number, line in enumerate(source.split("\n"), 1)
        )
        pattern = r"\s+".join(map(re.escape, self.old.split()))
        pattern = rf"(?:(?<!\w)|(?!\w)){pattern}(?:(?<!\w)|(?!\w))"
        return [match.span() for match in re.finditer(pattern, text)]

    def made_at(self, place: tuple[int, int], source: str) -> str:
        """Further lines of the new text are indented as the line on which the old text begins."""
        before, after = source[: place[0]], source[place[1] :]
        line = source[before.rfind("\n") + 1 :]
        indent = line[: len(line) - len(line.lstrip())]
        return before + self.new.replace("\n", f"\n{indent}") + after


def _line_numbers(node: ast.stmt | ast.Module) -> range:
    if isinstance(node, ast.Module):
        return range(1, _line_numbers(node.body[-1]).stop)
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
