"""A small change to the text of one function, which is how most mistakes are written."""

import ast
import re
from typing import NamedTuple


def definitions(source: str) -> list[ast.FunctionDef | ast.ClassDef]:
    return [s for s in ast.parse(source).body if isinstance(s, ast.FunctionDef | ast.ClassDef)]


class Change(NamedTuple):
    function: str
    old: str
    new: str

    def places_in(self, source: str) -> list[tuple[int, int]]:
        """Where the function has the old text: as whole words, outside docstrings, spaced anyhow.

        A function that was wrapped is defined twice, and the original is the one that counts.
        """
        function = next(d for d in definitions(source) if d.name == self.function)
        docstrings = {
            number
            for node in ast.walk(function)
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node)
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


def _line_numbers(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
