"""What each name in a submission's code stands for, as far as its syntax tells."""

import ast
import builtins
import os
import posixpath
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.sandbox import cells, statements
from autograder.sandbox.protocol import Files, Source

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)
_SETTERS = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.NamedExpr)
_IMPORTERS = ("__import__", "import_module")


@dataclass(eq=False)
class Scope:
    """A module, a class, a function or a comprehension."""

    node: ast.AST | None
    parent: "Scope | None" = None
    bindings: dict[str, list["Binding"]] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)  # modules, as in `from numpy import *`
    body: list[ast.stmt] = field(default_factory=list)  # of a module


Value = str | Scope  # a dotted name that leads out of the submission, or something of its own


@dataclass(eq=False)
class Binding:
    code: ast.AST  # what runs to set the name, or is its definition
    value: ast.expr | Value | None = None
    is_certain: bool = False  # it stands at the top level, under no `if`


@dataclass
class Spot:
    """Where a node is."""

    scope: Scope
    label: str
    cell: int


class Program:
    """The submission's files, each parsed when it is first needed. `provided` ones are not."""

    def __init__(self, sent: Files, provided: Collection[str]) -> None:
        self._sent, self._provided = sent, provided
        self._modules: dict[str, Scope] = {}
        self._written: dict[str, Source] = {}  # by a notebook's %%writefile
        self._known: dict[ast.AST, list[Value]] = {}
        self._home = ""
        self._scripts = {sent.paths.get(f) for f, names in sent.functions.items() if f in names}
        self.spots: dict[ast.AST, Spot] = {}
        self.scopes: dict[ast.AST, Scope] = {}
        self.setters: dict[str, list[ast.AST]] = {}  # of each attribute, as in `self.total = 0`

    def graded(self, file: str) -> list[Scope]:
        """The module that stands for a file of the assignment, and any that a notebook writes."""
        self._home = posixpath.dirname(path := self._sent.paths[file])
        return [self._module(path), *([self._module(file)] if file in self._written else [])]

    def _module(self, path: str) -> Scope:
        if path not in self._modules:
            scope = self._modules[path] = Scope(None)
            is_notebook = path in self._sent.notebooks
            sources = self._sent.notebooks.get(path) or [
                self._written.get(path) or Source(os.path.basename(path), Path(path).read_bytes())
            ]
            for cell, (label, code) in enumerate(sources):
                try:
                    text = statements.text_of(code, label)
                    tree = (cells.parse_cell if is_notebook else ast.parse)(text, label)
                except statements.UNCOMPILABLE:
                    continue  # none of it will run
                scope.body += tree.body
                self.index(tree, Spot(scope, label, cell), path in self._scripts)
        return self._modules[path]

    def index(self, tree: ast.AST, start: Spot, is_script: bool = False) -> None:
        top = set(vars(tree).get("body", ())) if isinstance(tree, ast.Module) else set()
        waiting: list[tuple[ast.AST, Spot, ast.AST]] = [(tree, start, tree)]
        while waiting:
            node, spot, setter = waiting.pop()
            self.spots[node] = inner = spot
            if isinstance(node, _SCOPES) or (
                node in top and _is_main_block(node) and not is_script
            ):
                self.scopes[node] = Scope(node, spot.scope)
                inner = Spot(self.scopes[node], spot.label, spot.cell)
            setter = node if isinstance(node, (*_SETTERS, ast.stmt)) else setter
            self._bind(node, spot, setter, setter in top)
            outer = evaluated_outside(node)
            children = reversed([*outer, *parts_of(node)])
            waiting += [(child, spot if child in outer else inner, setter) for child in children]

    def _bind(self, node: ast.AST, spot: Spot, setter: ast.AST, is_certain: bool) -> None:
        def bind(name: str, code: ast.AST, value: ast.expr | Value | None = None) -> None:
            spot.scope.bindings.setdefault(name, []).append(Binding(code, value, is_certain))

        code = setter if isinstance(setter, _SETTERS) else node
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                bind(name, node, self.scopes[node])
            case ast.Import(aliases):
                for alias in aliases:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    bind(alias.asname or module, node, module)
            case ast.ImportFrom(origin, aliases):
                for alias in aliases:
                    if alias.name == "*":
                        spot.scope.stars.append(origin or "")
                    else:
                        whole = f"{origin}.{alias.name}" if origin else alias.name
                        bind(alias.asname or alias.name, node, whole)
            case ast.arg(name):
                bind(name, node, self._class_of_first(node, spot.scope))
            case ast.Name(name, ast.Store()):
                is_whole = node in [*getattr(code, "targets", ()), getattr(code, "target", None)]
                bind(name, code, vars(code)["value"] if is_whole else None)
            case ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)):
                bind(name, ast.Pass())
            case ast.Subscript(ast.Name(name), _, ast.Store()) if spot.scope.node is None:
                spot.scope.bindings.setdefault(name, []).append(Binding(code))
            case ast.Attribute(_, name, ast.Store()):
                self.setters.setdefault(name, []).append(code)
            case ast.Call(
                ast.Attribute(_, "run_line_magic"), [ast.Constant("run"), ast.Constant(str(line))]
            ):
                spot.scope.stars += [word.removesuffix(".py") for word in line.split()[-1:]]
            case ast.Call(
                ast.Attribute(_, "run_cell_magic"),
                [
                    ast.Constant("writefile" | "file"),
                    ast.Constant(str(line)),
                    ast.Constant(str(text)),
                ],
            ):
                for file in line.split()[-1:]:
                    before = self._written.get(file) if line.startswith("-") else None
                    self._written[file] = Source(
                        file, (before.code if before else b"") + text.encode()
                    )

    def _class_of_first(self, parameter: ast.arg, scope: Scope) -> Scope | None:
        """What `self` stands for. An object and its class are not told apart."""
        arguments, owner = vars(scope.node)["args"], scope.parent
        is_first = parameter in [*arguments.posonlyargs, *arguments.args][:1]
        is_static = "staticmethod" in map(ast.unparse, vars(scope.node).get("decorator_list", ()))
        is_method = owner and isinstance(owner.node, ast.ClassDef)
        return owner if is_first and is_method and not is_static else None

    def look_up(self, name: ast.Name) -> list[Binding]:
        """Python's rules of scope. Code that runs on import sees only what came before it."""
        first = scope = self.spots[name].scope
        is_later = False
        while True:
            found = scope.bindings.get(name.id, [])
            if not is_later and (is_class(scope) or scope.node is None):
                found = [each for each in found if self._is_before(each.code, name)]
            if scope.parent is None:
                return _standing(found) or self._starred(scope, name.id, {scope})
            if found and (scope is first or not is_class(scope)):
                return found
            is_later, scope = is_later or isinstance(scope.node, FUNCTIONS), scope.parent

    def _is_before(self, code: ast.AST, use: ast.expr) -> bool:
        if code not in self.spots:
            return True
        end = (self.spots[code].cell, vars(code)["end_lineno"], vars(code)["end_col_offset"])
        return end <= (self.spots[use].cell, use.lineno, use.col_offset)

    def _starred(self, module: Scope, name: str, seen: set[Scope]) -> list[Binding]:
        found = []
        for star in module.stars:
            for origin in self._imported(star):
                if isinstance(origin, str):
                    library = sys.modules.get(origin)
                    if name in dir(library) if library else name not in dir(builtins):
                        found.append(Binding(ast.Pass(), f"{origin}.{name}"))
                elif origin not in seen:
                    seen.add(origin)
                    if own := _standing(origin.bindings.get(name, [])):
                        return own
                    found += self._starred(origin, name, seen)
        return found

    def members(self, owner: Scope, name: str) -> list[Binding]:
        """Of a module, or of a class and the bases that the submission defines."""
        if owner.node is None:
            return _standing(owner.bindings.get(name, [])) or self._starred(owner, name, {owner})
        found = (each.bindings.get(name) for each in self.lineage(owner))
        return next(filter(None, found), [])

    def lineage(self, kind: Scope) -> list[Scope]:
        found = [kind] if isinstance(kind.node, ast.ClassDef) else []
        for each in found:
            bases = (value for base in vars(each.node)["bases"] for value in self.values(base))
            found += [b for b in bases if isinstance(b, Scope) and is_class(b) and b not in found]
        return found

    def values_of(self, binding: Binding) -> list[Value]:
        if isinstance(binding.value, str):
            return self._imported(binding.value)
        if isinstance(binding.value, ast.expr):
            return self.values(binding.value)
        return [binding.value] if binding.value else []

    def values(self, node: ast.AST) -> list[Value]:
        """All that an expression may stand for. Empty if that is not known."""
        if node not in self._known:
            self._known[node] = []  # for a name that is set from itself
            self._known[node] = list(dict.fromkeys(self._values(node)))[:50]
        return self._known[node]

    def _values(self, node: ast.AST) -> Iterator[Value]:
        if access := attribute_in(node):
            for owner in self.values(access[0]):
                yield from self._attribute(owner, access[1])
            return
        match node:
            case ast.Name(name):
                bindings = self.look_up(node)
                yield from (value for each in bindings for value in self.values_of(each))
                yield from () if bindings else [name]
            case ast.Lambda():
                yield self.scopes[node]
            case ast.Call(ast.Name("super")):
                scope: Scope | None = self.spots[node].scope
                while scope and not is_class(scope):
                    scope = scope.parent
                yield from self.lineage(scope)[1:] if scope else ()
            case ast.Call(
                ast.Name(maker) | ast.Attribute(_, maker), [ast.Constant(str(module))]
            ) if maker in _IMPORTERS:
                yield from self._imported(module)
            case ast.Call(function):
                yield from (
                    v for v in self.values(function) if isinstance(v, Scope) and is_class(v)
                )

    def _attribute(self, owner: Value, name: str) -> list[Value]:
        if isinstance(owner, str):
            return self._imported(f"{owner}.{name}")
        return [value for each in self.members(owner, name) for value in self.values_of(each)]

    def _imported(self, dotted: str) -> list[Value]:
        return [self._module(path)] if (path := self._path_of(dotted)) else self._part_of(dotted)

    def _part_of(self, dotted: str) -> list[Value]:
        module, _, name = dotted.rpartition(".")
        if not (path := self._path_of(module)):
            return [dotted]
        return self._attribute(self._module(path), name)

    def origin(self, binding: Binding) -> list[Binding]:
        """Where a name is set that was imported from another of the submission's files."""
        module, _, name = (
            binding.value.rpartition(".") if isinstance(binding.value, str) else ("",) * 3
        )
        return self.members(self._module(path), name) if (path := self._path_of(module)) else []

    def _path_of(self, module: str) -> str | None:
        """As leniently as the submission's imports are found."""
        top, last = module.partition(".")[0], module.rpartition(".")[2]
        if not module or top in sys.modules or top in self._provided or last in self._provided:
            return None
        if f"{last}.py" in self._written:
            return f"{last}.py"
        graded = self._sent.paths.get(f"{last}.py")
        if graded and graded not in self._sent.notebooks:
            return graded
        whole = module.replace(".", "/")
        endings = [f"/{stem}{end}" for stem in (whole, last) for end in (".py", "/__init__.py")]
        nearest = sorted(self._sent.scripts, key=lambda p: (not p.startswith(self._home), len(p)))
        return next((p for end in endings for p in nearest if f"/{p}".endswith(end)), None)


def is_class(scope: Scope) -> bool:
    return isinstance(scope.node, ast.ClassDef)


def _standing(bindings: list[Binding]) -> list[Binding]:
    """Less those that a later one replaces, as a notebook's second try does its first."""
    standing: list[Binding] = []
    for each in bindings:
        if each.is_certain and isinstance(each.value, Scope):
            standing = []
        elif each.is_certain and isinstance(each.code, ast.Assign):  # which spares a function
            standing = [old for old in standing if isinstance(old.value, Scope)]
        standing.append(each)
    return standing


def _is_main_block(node: ast.AST) -> bool:
    """It does not run on import, so the names that it sets are its own."""
    match node:
        case ast.If(
            ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, []
        ):
            return True
    return False


def attribute_in(node: ast.AST) -> tuple[ast.expr, str] | None:
    match node:
        case ast.Attribute(owner, name) | ast.Call(
            ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]
        ):
            return owner, name
        case ast.Subscript(ast.Name("__builtins__") as owner, ast.Constant(str(name))):
            return owner, name
    return None


def evaluated_outside(node: ast.AST) -> list[ast.AST]:
    """The parts of a definition that belong to the scope around it."""
    found = [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]
    if isinstance(node, FUNCTIONS):
        found += [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    return found


def parts_of(node: ast.AST) -> list[ast.AST]:
    """Its other children. An annotation only names a type."""
    left_out = ("decorator_list", "bases", "defaults", "kw_defaults", "annotation", "returns")
    fields = (value for name, value in ast.iter_fields(node) if name not in left_out)
    parts = (part for value in fields for part in (value if isinstance(value, list) else [value]))
    return [part for part in parts if isinstance(part, ast.AST)]
