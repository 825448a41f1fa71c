"""Finds what an assignment forbids, in a function and in all of the submission that it uses."""

import ast
import contextlib
import linecache
from collections.abc import Collection

from autograder.sandbox.protocol import Files
from autograder.sandbox.scopes import (
    COMPREHENSIONS,
    FUNCTIONS,
    Binding,
    Program,
    Scope,
    attribute_in,
    evaluated_outside,
    is_class,
    parts_of,
)

Use = tuple[str, int, str, str]  # a file or cell, a line, what it uses, and the line's text
_FOR = (ast.For, ast.AsyncFor)
_CONSTRUCTS: dict[str, tuple[str, tuple[type, ...]]] = {
    "loop": ("a loop", (*_FOR, ast.While, *COMPREHENSIONS)),
    "for": ("a `for` loop", _FOR),
    "while": ("a `while` loop", (ast.While,)),
    "comprehension": ("a comprehension", COMPREHENSIONS),
    "if": ("`if`", (ast.If, ast.IfExp)),
    "lambda": ("`lambda`", (ast.Lambda,)),
    "try": ("`try`", (ast.Try,)),
    "global": ("`global`", (ast.Global,)),
    "nonlocal": ("`nonlocal`", (ast.Nonlocal,)),
    "import": ("`import`", (ast.Import, ast.ImportFrom)),
    "yield": ("`yield`", (ast.Yield, ast.YieldFrom)),
    "recursion": ("recursion", ()),
}
_USUAL_NAMES = {"np": "numpy", "pd": "pandas"}
_BUILTINS = ("builtins", "__builtins__")


def forbidden_uses(
    sent: Files, provided: list[str], bans: dict[str, list[str]]
) -> dict[str, list[Use]]:
    """`bans` has the words for each graded name. Call this before any submitted code has run."""
    program, found = Program(sent, provided), {}
    for file, names in sent.functions.items():
        for name in (name for name in names if bans.get(name) and file in sent.paths):
            search = _Search(program, bans[name])
            for module in program.graded(file):
                search.start(module, name, names)
            found[name] = sorted(search.uses)[:3]
    return found


class _Search:
    def __init__(self, program: Program, words: Collection[str]) -> None:
        self.program = program
        self.uses: set[Use] = set()
        singular = {word: word.removesuffix("s") for word in words}
        self._constructs = [_CONSTRUCTS[w] for w in singular.values() if w in _CONSTRUCTS]
        self._names = [word for word in words if word not in _CONSTRUCTS]
        self._seen: set[ast.AST | Binding] = set()
        self._running: list[ast.AST] = []  # the functions whose use led here
        self._owners: set[ast.AST] = set()  # of attributes: `f.calls` does not call f
        self._later: list[Binding] = []  # what may run, though not surely from here
        self._classes: list[Scope] = []  # those of which it may have objects
        self._listed: list[Scope] = []  # those of which a check may give it objects
        self._loose: list[tuple[ast.AST, str]] = []  # attributes of who knows what

    def start(self, module: Scope, name: str, listed: list[str]) -> None:
        self._listed = [s for each in listed for s in self._classes_in(module, each.split(".")[0])]
        owner, _, member = name.partition(".")
        if member == "py":
            for statement in module.body:
                self._walk(statement)
            for each in module.bindings:
                self._take_whole_class(module, each)
        elif member:
            for kind in self._classes_in(module, owner):
                self._later += self.program.members(kind, member)
        else:
            self._later += self.program.members(module, name)
            self._take_whole_class(module, name)
        while later := [each for each in self._later + self._methods() if each not in self._seen]:
            for binding in later:
                self._follow(binding)
        for node, attribute in self._loose:
            if attribute in self._names and not self._is_own_attribute(attribute):
                self._note(node, f"`{attribute}`")

    def _take_whole_class(self, module: Scope, name: str) -> None:
        for kind in self._classes_in(module, name):
            for each in self.program.lineage(kind):
                self._later += [binding for found in each.bindings.values() for binding in found]

    def _classes_in(self, module: Scope, name: str) -> list[Scope]:
        values = (v for b in self.program.members(module, name) for v in self.program.values_of(b))
        return [value for value in values if isinstance(value, Scope) and is_class(value)]

    def _methods(self) -> list[Binding]:
        """Those that a loose attribute may be. A banned name is excused only once it is read."""
        return [
            binding
            for name in {name for _, name in self._loose}
            for kind in self._classes + self._listed * (name in self._names)
            for binding in self.program.members(kind, name)
        ]

    def _is_own_attribute(self, name: str) -> bool:
        return name in self.program.setters or any(
            self.program.members(kind, name) for kind in self._classes + self._listed
        )

    def _follow(self, binding: Binding, use: ast.AST | None = None) -> None:
        code = vars(binding.value).get("node") if isinstance(binding.value, Scope) else None
        is_running = binding.value in self._running or code in self._running
        if use and is_running and use not in self._owners:
            self._note_construct(use, "recursion")
        if binding in self._seen:
            return
        self._seen.add(binding)
        for origin in self.program.origin(binding):
            self._follow(origin, use)
        if isinstance(binding.code, ast.Import | ast.ImportFrom):
            if not use:  # the graded name is itself a library's
                self._judge(binding.code, self.program.values_of(binding))
        elif isinstance(binding.code, ast.ClassDef):
            self._meet_class(self.program.scopes[binding.code])
        elif binding.code in self.program.spots:
            self._walk(binding.code)

    def _meet_class(self, kind: Scope) -> None:
        """Its special methods can run without being named."""
        self._classes.append(kind)
        for each in self.program.lineage(kind):
            special = (found for name, found in each.bindings.items() if name.startswith("__"))
            self._later += [binding for found in special for binding in found]

    def _walk(self, top: ast.AST) -> None:
        if top in self._seen:
            return
        self._running.append(top)
        if isinstance(value := vars(top).get("value"), ast.Lambda):
            self._running[-1] = value
        waiting = [top]
        while waiting:
            node = waiting.pop()
            is_definition = isinstance(node, (*FUNCTIONS[:2], ast.ClassDef))
            if node in self._seen or (is_definition and node is not top):
                continue  # a definition counts once it is used
            self._seen.add(node)
            self._look_at(node)
            waiting += [*evaluated_outside(node), *parts_of(node)]
        self._running.pop()

    def _look_at(self, node: ast.AST) -> None:
        for words, kinds in self._constructs:
            if isinstance(node, kinds):
                self._note(node, words)
        if isinstance(node, ast.Attribute):
            self._owners.add(node.value)
        if isinstance(vars(node).get("ctx"), ast.Store | ast.Del):
            return
        if access := attribute_in(node):
            self._look_at_attribute(node, *access)
        match node:
            case ast.Name():
                self._judge(node, self.program.values(node))
                for binding in self.program.look_up(node):
                    self._follow(binding, None if isinstance(binding.code, ast.arg) else node)
            case ast.Call(ast.Name("eval" | "exec"), [ast.Constant(str(text)), *_]):
                with contextlib.suppress(SyntaxError, ValueError):
                    tree = ast.increment_lineno(ast.parse(text.strip()), node.lineno - 1)
                    self.program.index(tree, self.program.spots[node])
                    self._walk(tree)
            case ast.Call(
                ast.Name("methodcaller") | ast.Attribute(_, "methodcaller"),
                [ast.Constant(str(name)), *_],
            ):
                self._loose.append((node, name))

    def _look_at_attribute(self, node: ast.AST, owner: ast.expr, name: str) -> None:
        owners = self.program.values(owner)
        self._judge(node, self.program.values(node))
        own = [b for o in owners if isinstance(o, Scope) for b in self.program.members(o, name)]
        for binding in own:
            self._follow(binding, node)
        if not own and not any(isinstance(each, str) for each in owners):
            self._loose.append((node, name))
            for setter in self.program.setters.get(name, ()):  # as in `self.order = sorted`
                if isinstance(vars(setter).get("value"), ast.Name | ast.Attribute | ast.Lambda):
                    self._walk(setter)

    def _judge(self, node: ast.AST, values: list[str | Scope]) -> None:
        for parts in (value.split(".") for value in values if isinstance(value, str)):
            parts = parts[parts[0] in _BUILTINS :]
            for word in self._names:
                first, *rest = word.split(".")
                if (parts[: len(rest) + 1] == [_USUAL_NAMES.get(first, first), *rest]) or (
                    word in parts
                ):
                    self._note(node, f"`{word}`")

    def _note_construct(self, node: ast.AST, word: str) -> None:
        if _CONSTRUCTS[word] in self._constructs:
            self._note(node, word)

    def _note(self, node: ast.AST, what: str) -> None:
        label = self.program.spots[node].label
        line = vars(node)["end_lineno" if isinstance(node, ast.Attribute) else "lineno"]
        self.uses.add((label, line, what, linecache.getline(label, line).strip()[:200]))
