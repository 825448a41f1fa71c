"""Which code a function can come to run, going by the names in it. It errs on the side of more."""

import ast
import functools
from collections.abc import Iterable
from typing import NamedTuple


class Part(NamedTuple):
    text: str
    names: frozenset[str]  # all that it mentions


@functools.lru_cache(maxsize=256)
def parts_of(source: str) -> dict[str, Part]:
    """Each function and class by its name, and under "" all the other statements."""
    lines = source.split("\n")
    groups: dict[str, list[ast.stmt]] = {"": []}
    for statement in ast.parse(source).body:
        groups.setdefault(getattr(statement, "name", ""), []).append(statement)

    def text(statement: ast.stmt) -> str:
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        return "\n".join(lines[first - 1 : statement.end_lineno])

    return {
        name: Part(
            "\n".join(map(text, group)),
            frozenset(word for s in group for node in ast.walk(s) for word in _words(node)),
        )
        for name, group in groups.items()
    }


def _words(node: ast.AST) -> list[str]:
    """A text counts too, as getattr may look it up."""
    match node:
        case ast.Name(word) | ast.Attribute(_, word) | ast.alias(word) | ast.Constant(str(word)):
            return [word]
    return []


def code_behind(names: Iterable[str], sources: Iterable[str]) -> str:
    """The text of these functions, of all that they mention, and of the top levels."""
    files = [parts_of(source) for source in sources]
    reached, waiting = set(), {"", *names}
    while waiting:
        reached.add(name := waiting.pop())
        waiting.update(word for parts in files if name in parts for word in parts[name].names)
        waiting -= reached
    return "\0".join(part.text for parts in files for n, part in parts.items() if n in reached)
