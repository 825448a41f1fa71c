"""A known mistake or alternative: a few functions that take the place of the reference's."""

import ast
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import CourseError


def parse_file(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), str(path))
    except OSError as error:
        raise CourseError(f"{path}: {error.strerror}. assignment.yaml lists this file.") from error
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", 1)
        raise CourseError(f"{path}, line {line}: {error}. Fix the syntax.") from error


@functools.cache
def defined_in(source: str) -> frozenset[str]:
    return frozenset(s.name for s in ast.parse(source).body if isinstance(s, ast.FunctionDef))


@dataclass(frozen=True)
class Override:
    """The file's name is its id, and its docstring is its message.

    FORMS lists ways of making the mistake, and CONSTANTS values to make it with. The code reads
    the chosen ones from FORM and CONSTANT.
    """

    path: Path

    @property
    def id(self) -> str:
        return self.path.stem.replace("_", "-")

    @functools.cached_property
    def tree(self) -> ast.Module:
        return parse_file(self.path)

    @property
    def message(self) -> str:
        if not (docstring := ast.get_docstring(self.tree)):
            raise CourseError(f"{self.path} has no docstring. Add one: it is what students read.")
        return "\n".join(" ".join(paragraph.split()) for paragraph in docstring.split("\n\n"))

    @functools.cached_property
    def functions(self) -> frozenset[str]:
        return frozenset(s.name for s in self.tree.body if isinstance(s, ast.FunctionDef))

    @property
    def forms(self) -> tuple[Any, ...]:
        return self._literal("FORMS")

    @property
    def constants(self) -> tuple[Any, ...]:
        return self._literal("CONSTANTS")

    def _literal(self, name: str) -> tuple[Any, ...]:
        for statement in self.tree.body:
            match statement:
                case ast.Assign([ast.Name(target)], value) if target == name:
                    return tuple(ast.literal_eval(value))
        return (None,)

    def applied_to(
        self, sources: dict[str, str], form: str | None = None, constant: float | None = None
    ) -> dict[str, str]:
        """The solution's sources, by module, with this override added to the end of each."""
        homes = {name: module for module, text in sources.items() for name in defined_in(text)}
        touched = {homes[name] for name in self.functions if name in homes}
        if not touched:
            raise CourseError(
                f"{self.path} replaces no function of the solution. "
                f"Define one of {', '.join(sorted(homes))} in it, or delete the file."
            )
        chosen = {"FORM": form, "CONSTANT": constant}
        choices = [f"{name} = {value!r}" for name, value in chosen.items() if value is not None]
        result = dict(sources)
        for module in touched:
            parts = [sources[module]]
            for statement, text in self._statements:
                if isinstance(statement, ast.ImportFrom) and statement.module in sources:
                    if statement.module == module:  # the originals, before they are replaced
                        parts += [f"{n.asname} = {n.name}" for n in statement.names if n.asname]
                elif homes.get(getattr(statement, "name", ""), module) == module:
                    parts.append(text)
            result[module] = "\n\n".join([*parts, *choices]) + "\n"
        return result

    @functools.cached_property
    def _statements(self) -> list[tuple[ast.stmt, str]]:
        return [(statement, ast.unparse(statement)) for statement in self.tree.body]


def overrides_in(folder: Path) -> list[Override]:
    return [Override(path) for path in sorted(folder.glob("[!_]*.py"))]
