"""A known mistake or alternative: small changes to the reference, or functions in its place."""

import ast
import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.engine.suite.changes import Change, definitions, with_members
from autograder.errors import CourseError

# An override notes in the source what it did, so that the next one can tell where they collide.
_NOTE = "# override {id} {deed} {name}\n"
_NOTES = re.compile(r"^# override (.+) (changes|wraps|replaces) ([\w.]+)$", re.MULTILINE)
_CHOICES = ("FORM", "FORMS", "CONSTANT", "CONSTANTS")


class Collision(CourseError):
    """Two overrides rewrite the same code, so that no one solution can have both."""


def parse_file(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), str(path))
    except OSError as error:
        raise CourseError(f"{path}: {error.strerror}. assignment.yaml lists this file.") from error
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", 1)
        raise CourseError(f"{path}, line {line}: {error}. Fix the syntax.") from error


@functools.lru_cache(maxsize=512)
def defined_in(source: str) -> dict[str, bool]:
    """Each name, and whether it is a function's or a class's."""
    return {name: "name" in vars(statement) for name, statement in definitions(source).items()}


@dataclass(frozen=True)
class Override:
    """The file's name is its id, and its docstring is its message.

    CHANGES lists (function, old text, new text), or holds such a list for each form. A function
    that the file defines takes the place of the reference's. FORMS lists ways of making the
    mistake, and CONSTANTS values to make it with. Code reads the chosen ones as FORM and CONSTANT.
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
        changed = (change.function for changes in self._changes.values() for change in changes)
        return self._defined.union(changed, self._variables)

    @property
    def forms(self) -> tuple[Any, ...]:
        return tuple(self._literal("FORMS", None) or self._changes)

    @property
    def constants(self) -> tuple[Any, ...]:
        return tuple(self._literal("CONSTANTS", [None]))

    def applied_to(
        self, sources: dict[str, str], form: str | None = None, constant: float | None = None
    ) -> dict[str, str]:
        """The solution's sources, by module, with this override put in.

        They may hold other overrides already. Raises Collision if one of those is in the way.
        """
        names = [(n, m, is_code) for m in sources for n, is_code in defined_in(sources[m]).items()]
        code = {name: module for name, module, is_code in names if is_code}
        homes = {n: m for n, m, _ in names} | {f"{m}.py": m for m in sources} | code
        changed = {change.function for changes in self._changes.values() for change in changes}
        if unknown := changed - homes.keys():
            raise CourseError(
                f"{self.path} changes {min(unknown)}, which the solution does not define. "
                f"Name one of {', '.join(sorted(code))}."
            )
        touched = {homes[name] for name in changed | (self._defined & code.keys())}
        # Beside functions, a variable is only theirs.
        touched = touched or {homes[name] for name in self._variables & homes.keys()}
        if not touched:
            raise CourseError(
                f"{self.path} replaces no function of the solution. "
                f"Define one of {', '.join(sorted(code))} in it, or delete the file."
            )
        chosen = {"FORM": form, "CONSTANT": constant}
        chosen = {name: value for name, value in chosen.items() if value is not None}
        changes = self._changes_for(chosen)
        result = dict(sources)
        for module in touched:
            earlier = _NOTES.findall(sources[module])
            for change in changes:
                if homes[change.function] == module:
                    result[module] = self._make(change, result[module], earlier)
            result[module] = self._with_own_code(result, module, code, chosen, earlier)
        return result

    def _literal(self, name: str, default: Any) -> Any:
        for statement in self.tree.body:
            if _assigned(statement) == name:
                try:
                    return ast.literal_eval(statement.value)  # type: ignore[attr-defined]
                except ValueError:
                    raise CourseError(
                        f"{self.path}, line {statement.lineno}: {name} is computed. Write it out."
                    ) from None
        return default

    @functools.cached_property
    def _defined(self) -> frozenset[str]:
        return frozenset(
            s.name for s in self.tree.body if isinstance(s, ast.FunctionDef | ast.ClassDef)
        )

    @functools.cached_property
    def _variables(self) -> frozenset[str]:
        return frozenset(filter(None, map(_assigned, self.tree.body))) - {"CHANGES", *_CHOICES}

    @functools.cached_property
    def _changes(self) -> dict[Any, list[Change]]:
        """By form. Those that all forms share are under None."""
        written = self._literal("CHANGES", [])
        by_form = written if isinstance(written, dict) else {None: written}
        if not by_form or not all(
            isinstance(changes, list | tuple) and all(map(_is_change, changes))
            for changes in by_form.values()
        ):
            raise CourseError(
                f"{self.path}: CHANGES is not well formed. Write it as "
                '[("function", "old text", "new text")], or as a dict of such lists, by form.'
            )
        if None not in by_form and set(self._literal("FORMS", by_form)) != set(by_form):
            raise CourseError(f"{self.path}: FORMS differs from the keys of CHANGES. Delete FORMS.")
        return {form: [Change(*change) for change in by_form[form]] for form in by_form}

    def _changes_for(self, chosen: dict[str, Any]) -> list[Change]:
        values = {"FORM": self.forms[0], "CONSTANT": self.constants[0]} | chosen

        def written_out(name: re.Match[str]) -> str:
            if (value := values[name[0]]) is None:
                raise CourseError(f"{self.path} uses {name[0]}, and has no {name[0]}S. Add them.")
            return f"({value!r})" if repr(value).startswith("-") else repr(value)

        return [
            change._replace(new=re.sub(r"\b(FORM|CONSTANT)\b", written_out, change.new))
            for change in self._changes.get(values["FORM"], self._changes.get(None, []))
        ]

    def _make(self, change: Change, source: str, earlier: list[tuple[str, str, str]]) -> str:
        function, places = change.function, change.places_in(source)
        self._require_clear(function, earlier, "replaces")
        if len(places) != 1:
            self._require_clear(function, earlier, "changes")
            found = f"{len(places)} times" if places else "nowhere"
            remedy = "Quote more of its line" if places else "Quote the solution as it is now"
            raise CourseError(f"{self.path}: {function} has {change.old!r} {found}. {remedy}.")
        source = change.made_at(places[0], source)
        try:
            defined_in(source)
        except SyntaxError as error:
            self._require_clear(function, earlier, "changes")
            raise CourseError(
                f"{self.path}: with {change.new!r} put in, {function} is not valid Python: "
                f"{error.msg}. Mend the new text."
            ) from None
        return source + "\n" + _NOTE.format(id=self.id, deed="changes", name=function)

    def _with_own_code(
        self,
        sources: dict[str, str],
        module: str,
        homes: dict[str, str],
        chosen: dict[str, Any],
        earlier: list[tuple[str, str, str]],
    ) -> str:
        """One module with the file's code at its end, or at the end of the class it amends."""
        source, parts = sources[module], list[str]()
        amended: list[ast.ClassDef] = []
        originals: dict[str, str] = {}
        for statement in (s for s in self.tree.body if _assigned(s) != "CHANGES"):
            if isinstance(statement, ast.ImportFrom) and statement.module in sources:
                if statement.module == module:  # the originals, before they are replaced
                    named = {n.asname: n.name for n in statement.names if n.asname}
                    parts += [f"{alias} = {name}" for alias, name in named.items()]
                    originals |= named
            elif isinstance(statement, ast.ClassDef) and _amends(statement, source):
                amended.append(statement)
            elif homes.get(getattr(statement, "name", ""), module) == module:
                parts.append(ast.unparse(statement))

        def apart(code: str) -> str:
            """Earlier overrides may well use the same names."""
            own = "|".join([*_CHOICES, *originals])
            return re.sub(rf"\b({own})\b", rf"\1_{len(earlier)}", code) if earlier else code

        defined = {name for name in self._defined if homes.get(name, module) == module}
        for kind in amended:
            source = with_members(source, kind.name, apart("\n".join(map(ast.unparse, kind.body))))
            methods = (each.name for each in kind.body if isinstance(each, ast.FunctionDef))
            defined = defined - {kind.name} | {f"{kind.name}.{method}" for method in methods}
        code = apart("\n\n".join([*parts, *(f"{k} = {value!r}" for k, value in chosen.items())]))
        notes = []
        for name in sorted(defined):
            deed = "wraps" if name in originals.values() else "replaces"
            if deed == "replaces":
                self._require_clear(name, earlier, "changes", "wraps", "replaces")
            notes.append(_NOTE.format(id=self.id, deed=deed, name=name))
        return "\n\n".join([source, code, "".join(notes)])

    def _require_clear(self, name: str, earlier: list[tuple[str, str, str]], *deeds: str) -> None:
        for other, deed, target in earlier:
            overlaps = f"{target}.".startswith(f"{name}.") or name.startswith(f"{target}.")
            if overlaps and deed in deeds:
                raise Collision(f"{self.id} and {other} both rewrite the same part of {name}.")


def _amends(kind: ast.ClassDef, source: str) -> bool:
    """A class with bases or decorators of its own is a whole new one."""
    if not isinstance(original := definitions(source).get(kind.name), ast.ClassDef):
        return False
    own, theirs = ([*map(ast.unparse, c.bases + c.decorator_list)] for c in (kind, original))
    return not own or own == theirs


def _assigned(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign([ast.Name(target)]) | ast.AnnAssign(ast.Name(target)):
            return target
    return None


def _is_change(entry: Any) -> bool:
    match entry:
        case [str(), str(old), str()]:
            return bool(old.strip())
    return False


def overrides_in(folder: Path) -> list[Override]:
    return [Override(path) for path in sorted(folder.glob("[!_]*.py"))]
