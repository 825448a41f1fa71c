"""Cuts a suite's hidden tests out of its files, with whatever only those tests use."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_FIXTURES = ("setUp", "setUpClass", "setUpModule", "__init__")
Runs = list[list[int]]  # see `plan.public_part`


class Place(NamedTuple):
    """Of a test's function."""

    file: str
    line: int  # its first, which is a decorator's if it has one
    name: str
    module: str  # the file in which unittest finds it


@dataclass(eq=False)
class _Part:
    """A statement of a module, a class or a fixture."""

    file: str
    node: ast.stmt
    parent: "_Part | None"
    parts: list["_Part"] = field(default_factory=list)
    sets: set[str] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)
    is_cut: bool = False

    @property
    def first(self) -> int:
        decorators = getattr(self.node, "decorator_list", [])
        return min(each.lineno for each in [self.node, *decorators])

    def within(self) -> Iterator["_Part"]:
        yield self
        for part in self.parts:
            yield from part.within()

    def cut(self) -> None:
        for part in self.within():
            part.is_cut = True


def without_hidden(
    files: dict[str, bytes],
    modules: set[str],
    visible: set[Place],
    hidden: set[Place],
    secret: set[str],
) -> tuple[dict[str, Runs | None], set[str]]:
    """What is kept of `modules` and of those they import, and which of these students may have.

    They may not have a `secret` file, one with a hidden test that cannot be cut, or their users.
    """
    tops = {name: _parts_of(name, files[name]) for name in files if name.endswith(".py")}
    parts = [part for top in tops.values() for each in top for part in each.within()]
    at = {(part.file, part.first): part for part in parts if isinstance(part.node, _FUNCTIONS)}

    def part_at(place: Place) -> _Part | None:
        if found := at.get(place[:2]):
            return found if found.node.name == place.name else None  # type: ignore[attr-defined]
        # Behind a decorator that hides the function that it wraps.
        named = [part for part in at.values() if place.name in part.sets and part.parent]
        return named[0] if len(named) == 1 else None

    shown = set(map(part_at, visible))
    uncut = {place for place in hidden if part_at(place) in {None, *shown}}
    for part in filter(None, map(part_at, hidden - uncut)):
        part.cut()
    names = {place.name for place in visible}
    for part in at.values():  # a skipped test, of which a run tells nothing
        if part.parent and all(n.startswith("test") and n not in names for n in part.sets or "-"):
            part.is_cut |= not any(part.sets & each.uses for each in parts)
    needed = {each for part in shown for each in _lineage(part)}
    while spare := _only_for_the_cut(parts, needed, files, modules):
        for part in spare:
            part.cut()
    kept = _imported(modules, parts, files)
    runs = {name: _runs(tops[name], files[name]) for name in sorted(kept)}
    secret = secret | {file for place in uncut for file in (place.file, place.module)}
    safe = {name for name in modules if secret.isdisjoint(_imported({name}, parts, files))}
    return runs, _imported(safe, parts, files)


def _lineage(part: _Part | None) -> Iterator[_Part]:
    while part:
        yield part
        part = part.parent


def _imported(modules: set[str], parts: list[_Part], files: dict[str, bytes]) -> set[str]:
    """Those, and each file that what is left of them names, and so on."""
    kept, count = set(modules), -1
    while len(kept) > count:
        count = len(kept)
        words = {w for p in parts if p.file in kept and not p.is_cut for w in _modules_in(p)}
        folders = {folder for name in kept for folder in PurePosixPath(name).parents}
        for path in (PurePosixPath(name) for name in files if name.endswith(".py")):
            is_wanted = path.parent.name in words or path.parent in folders
            if is_wanted if path.stem == "__init__" else path.stem in words:
                kept.add(str(path))
    return kept


def _modules_in(part: _Part) -> Iterator[str]:
    for node in _own_nodes(part):
        match node:
            case ast.Import(aliases) | ast.ImportFrom(_, aliases, _):
                names = [getattr(node, "module", None) or "", *(each.name for each in aliases)]
                yield from ".".join(names).split(".")
            case ast.Call(function, [ast.Constant(str(name)), *_]):
                yield from name.split(".") if "import" in ast.unparse(function) else ()


def _only_for_the_cut(
    parts: list[_Part], needed: set[_Part], files: dict[str, bytes], modules: set[str]
) -> list[_Part]:
    kept = _imported(modules, parts, files)
    users: dict[str, list[_Part]] = {}
    for part in parts:
        for name in part.uses:
            users.setdefault(name, []).append(part)
    imports = {file: _imported({file}, parts, files) for file in kept}

    def is_spare(part: _Part) -> bool:
        inner = set(part.within())
        others = [
            u for n in part.sets for u in users.get(n, ()) if n not in u.sets and u not in inner
        ]
        live = (u for u in others if not u.is_cut and u.file in kept)
        if any(part.file in imports[user.file] for user in live):
            return False
        if isinstance(part.node, ast.ClassDef) and any(each.is_cut for each in part.parts):
            return True
        return any(user.is_cut or user.file not in kept for user in others)

    return [p for p in parts if p.file in kept and not (p.is_cut or p in needed) and is_spare(p)]


def _parts_of(file: str, content: bytes) -> list[_Part]:
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):
        return []  # so no test has imported it
    imported = {
        (alias.asname or alias.name).partition(".")[0]
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }

    def parts_in(body: list[ast.stmt], parent: _Part | None) -> list[_Part]:
        found = [_Part(file, node, parent) for node in body]
        for part in found:
            node = part.node
            is_scope = isinstance(node, ast.ClassDef) or getattr(node, "name", "") in _FIXTURES
            if is_scope and (inner := vars(node)["body"])[0].lineno > node.lineno:
                part.parts = parts_in(inner, part)
            part.sets, part.uses = _names_set(node, imported), _names_used(part)
        for part, following in zip(found, found[1:], strict=False):  # noqa: RUF007
            if part.node.end_lineno == following.node.lineno:  # lines are cut whole
                part.sets = following.sets = set()
        return found

    return parts_in(tree.body, None)


def _own_nodes(part: _Part) -> Iterator[ast.AST]:
    inner, waiting = [each.node for each in part.parts], list[ast.AST]([part.node])
    while waiting:
        yield (node := waiting.pop())
        waiting += [each for each in ast.iter_child_nodes(node) if each not in inner]


def _names_used(part: _Part) -> set[str]:
    """A text may be a name too, as for `getattr`."""
    names, local = set(), set()
    for node in _own_nodes(part):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                local.add(name)
            case (
                ast.Name(name) | ast.Attribute(_, name) | ast.alias(name) | ast.Constant(str(name))
            ):
                names.add(name)
    is_function = isinstance(part.node, _FUNCTIONS)
    if is_function and not any(isinstance(node, ast.Global) for node in ast.walk(part.node)):
        attributes = {n.attr for n in ast.walk(part.node) if isinstance(n, ast.Attribute)}
        return names - (local - attributes)
    return names


def _names_set(node: ast.AST, imported: set[str]) -> set[str]:
    """With those that it may change, as `CASES.append(...)` does."""

    def root(target: ast.AST) -> set[str]:
        match target:
            case ast.Attribute(ast.Name("self" | "cls"), name):
                return {name}
            case ast.Name(name):
                return {name} - imported - {"self", "cls"}
            case ast.Attribute(inner) | ast.Subscript(inner) | ast.Starred(inner):
                return root(inner)
        return {name for each in getattr(target, "elts", ()) for name in root(each)}

    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return set() if name in _FIXTURES or name.startswith("tearDown") else {name}
        case ast.Import(aliases) | ast.ImportFrom(_, aliases, _):
            return {(each.asname or each.name).partition(".")[0] for each in aliases}
        case ast.Assign(targets):
            return {name for target in targets for name in root(target)}
        case ast.AugAssign(target) | ast.AnnAssign(target):
            return root(target)
        case ast.Expr(ast.Call(ast.Attribute(owner))):
            return root(owner)
    inner = (each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.expr))
    return {name for each in inner for name in _names_set(each, imported)}


def _runs(top: list[_Part], content: bytes) -> Runs | None:
    """A statement that is cut takes with it the comments before it, and those indented after it."""
    if not any(part.is_cut for each in top for part in each.within()):
        return None
    lines = [b"", *content.splitlines()]
    gone, passes = set[int](), set[int]()

    def is_remark(number: int) -> bool:
        return 0 < number < len(lines) and lines[number].strip()[:1] in (b"", b"#")

    def visit(parts: list[_Part], floor: int) -> None:
        for part in parts:
            first, last = part.first, part.node.end_lineno or 0
            if part.is_cut:
                while first - 1 > floor and is_remark(first - 1):
                    first -= 1
                deeper = re.compile(rb"\s{%d,}#|\s*$" % (part.node.col_offset + 1))
                after = last
                while is_remark(after + 1) and deeper.match(lines[after + 1]):
                    after += 1
                    last = after if lines[after].strip() else last
                gone.update(range(first, last + 1))
            else:
                visit(part.parts, part.node.lineno)
                if part.parts and all(each.is_cut for each in part.parts):
                    passes.add(part.parts[0].first)
            floor = last

    visit(top, 0)
    runs: Runs = []
    for number in range(1, len(lines)):
        if number in passes:
            runs.append([number])
        elif number not in gone and runs and runs[-1][1:] == [number - 1]:
            runs[-1][1] = number
        elif number not in gone:
            runs.append([number, number])
    return runs
