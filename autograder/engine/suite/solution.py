"""The reference, loaded into the grader: as written, or with a known mistake put in."""

import ast
import builtins
import contextlib
import functools
import inspect
import traceback
from collections.abc import Callable, Collection, Iterator
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from autograder.course.layout import Assignment
from autograder.course.provided import as_saved_anywhere, provided_paths
from autograder.engine.calls.context import REFERENCE_HOME
from autograder.engine.calls.in_process import InProcess, working_in
from autograder.engine.calls.result import Result
from autograder.engine.suite.overrides import (
    Collision,
    Override,
    defined_in,
    overrides_in,
    parse_file,
)
from autograder.engine.suite.provided_modules import importable, make_importable
from autograder.engine.suite.record import Variant
from autograder.engine.suite.uses import imported_by
from autograder.errors import CourseError
from autograder.files import digest, write_atomically
from autograder.sandbox.call import Call
from autograder.sandbox.statements import names_set_by

# Staff-only functions that checks may ask `reference` for. Each takes the solution first.
ORACLES = "oracles"


def fingerprint(paths: list[Path]) -> str:
    def text(path: Path) -> str:
        is_code = path.suffix == ".py"
        return (
            path.read_text("utf-8-sig", "replace")
            if is_code
            else digest(as_saved_anywhere(path.read_bytes()))
        )

    return digest("\0".join(map(text, paths)).encode())


class Solution:
    """The solution's modules, in a namespace of their own. Attributes are their functions."""

    def __init__(
        self, assignment: Assignment, sources: dict[str, str], shared: Collection[str] = ()
    ) -> None:
        """It imports the modules in `shared` as the checks do, so that both mean the same class."""
        self._shared = shared
        self.assignment, self._folder, self._sources = assignment, assignment.solution, sources
        files = assignment.manifest.files  # one that lists only itself is a script
        self._graded = [file.removesuffix(".py") for file in files if files[file] != [file]]
        self._as_reference = InProcess(self, REFERENCE_HOME)
        self._modules: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}

    def _import(self, name: str, *rest: Any, **named: Any) -> Any:
        is_own = name in self._sources and name not in self._shared
        return self._module(name) if is_own else __import__(name, *rest, **named)

    def _module(self, name: str) -> ModuleType:
        if name not in self._modules:
            module = self._modules[name] = ModuleType(name)
            path = self._folder / f"{name}.py"
            vars(module).update(__builtins__=self._builtins, __file__=str(path))
            try:
                with working_in(self._folder):
                    exec(_compile(self._sources[name], path), vars(module))
            except Exception as error:
                del self._modules[name]
                if isinstance(error, CourseError):
                    raise
                line = traceback.extract_tb(error.__traceback__)[1].lineno
                raise CourseError(f"{path}, line {line} raised {error!r}. Mend it.") from error
        return self._modules[name]

    def __getattr__(self, name: str) -> Any:
        if "." in name:
            return functools.reduce(getattr, name.split("."), self)
        for module in self._graded:
            if name in vars(self._module(module)):
                return vars(self._module(module))[name]
        if ORACLES in self._sources and name in vars(self._module(ORACLES)):
            return functools.partial(vars(self._module(ORACLES))[name], self)
        raise CourseError(f"{self._folder} defines no `{name}`. Add it there, or correct the name.")

    def __call__(self, call: Call) -> Result:
        """Answers in this process, on copies of the arguments."""
        return self._as_reference(call)

    def write_to(self, folder: Path) -> None:
        for name, path in provided_paths(self.assignment).items():
            write_atomically(folder / name, path.read_bytes())
        for name, text in self._sources.items():
            (folder / f"{name}.py").write_text(text, "utf-8")

    def plugged(self, functions: dict[str, Callable[..., Any]]) -> "Solution":
        """A fresh copy in which these functions stand in for its own."""
        copy = Solution(self.assignment, self._sources, self._shared)
        for names in (vars(copy._module(module)) for module in self._graded):
            names.update({name: f for name, f in functions.items() if name in names})
        return copy

    @contextlib.contextmanager
    def swapping(self, inside: str, **functions: Callable[..., Any]) -> Iterator[None]:
        """For a while, the function `inside` finds these in place of the ones it calls."""
        names = getattr(self, inside).__globals__
        originals = {name: names[name] for name in functions}
        names.update(functions)
        try:
            yield
        finally:
            names.update(originals)


@functools.lru_cache(maxsize=512)
def _compile(source: str, path: Path) -> CodeType:
    try:
        return compile(source, str(path), "exec", dont_inherit=True)
    except SyntaxError as error:
        raise CourseError(f"{path}, line {error.lineno}: {error.msg}. Fix the syntax.") from error


class Solutions:
    """The reference of one assignment, and all its known variations."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.folder = assignment, assignment.solution
        self.manifest = assignment.manifest
        self.graded = [file.removesuffix(".py") for file in self.manifest.files]
        self._modules = sorted(self.folder.glob("*.py"))
        self.paths = list(dict.fromkeys([*self._modules, *provided_paths(assignment).values()]))
        make_importable(assignment)
        self.build = functools.lru_cache(maxsize=512)(self._build)
        self.mix = functools.lru_cache(maxsize=64)(self._mix)
        self.reach = functools.cache(self._reach)

    @functools.cached_property
    def sources(self) -> dict[str, str]:
        for file in self.manifest.files:
            if not (self.folder / file).exists():
                parse_file(self.folder / file)
        return {path.stem: decode_source(path.read_bytes()) for path in self._modules}

    @functools.cached_property
    def _shared(self) -> set[str]:
        """The provided modules, but for those that import what students write."""
        shared = self.sources.keys() & importable(self.assignment)
        imports = {name: imported_by(parse_file(self.folder / f"{name}.py")) for name in shared}
        while tied := {name for name in shared if imports[name] & self.sources.keys() - shared}:
            shared -= tied
        return shared

    @functools.cached_property
    def fetched(self) -> dict[str, str]:
        """The file of each class, and of each variable that the manifest lists."""
        found: dict[str, str] = {}
        for file, listed in self.manifest.files.items():
            for statement in parse_file(self.folder / file).body:
                is_class = isinstance(statement, ast.ClassDef)
                if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                    names = names_set_by(statement)
                    found |= {n: file for n in names if n in listed or (is_class and n[0] != "_")}
        return found

    @functools.cached_property
    def right(self) -> Solution:
        return Solution(self.assignment, self.sources, self._shared)

    @functools.cached_property
    def mistakes(self) -> dict[str, Override]:
        return {override.id: override for override in overrides_in(self.folder / "mistakes")}

    @functools.cached_property
    def alternatives(self) -> list[Override]:
        return overrides_in(self.folder / "alternatives")

    def written_as(self, sources: dict[str, str]) -> Solution:
        return Solution(self.assignment, sources, self._shared)

    def _build(self, variant: Variant) -> Solution:
        if variant.site:
            everywhere = self.build(variant._replace(site=None))
            return self.right.plugged({variant.site: getattr(everywhere, variant.site)})
        override = self.mistakes[variant.id]
        sources = override.applied_to(self.sources, variant.form, variant.constant)
        return Solution(self.assignment, sources, self._shared)

    def _mix(self, caller: str, callees: tuple[tuple[str, Variant], ...]) -> Solution:
        """The right `caller`, among functions that are right but for these."""
        if not {caller, *dict(callees)} <= {*self._plain}:
            sources = self.sources
            for id, form, constant in dict.fromkeys(variant[:3] for _, variant in callees):
                with contextlib.suppress(Collision):
                    sources = self.mistakes[id].applied_to(sources, form, constant)
            return Solution(self.assignment, sources, self._shared)
        right = {f: getattr(self.right, f) for f in self._plain if f != caller}
        return self.right.plugged(right | {f: getattr(self.build(v), f) for f, v in callees})

    def variants(self, mistake: str, function: str) -> list[Variant]:
        """Every known way in which this mistake could show in this function's answers."""
        override = self.mistakes[mistake]
        if not self.affects(override, function):
            return []
        sites = [c for c in self._graded_callees(function) if self.affects(override, c)]
        several = len(sites) + (function in override.functions) > 1
        return [
            Variant(mistake, form, constant, site)
            for site in [None, *(sites if several else [])]
            for form in override.forms
            for constant in override.constants
        ]

    def affects(self, override: Override, function: str) -> bool:
        return not override.functions.isdisjoint(self.reach(function))

    @functools.cached_property
    def _plain(self) -> list[str]:
        """The graded functions. Unlike a class or a method, one can be plugged in elsewhere."""
        return [f for f in self.manifest.functions if "." not in f and f not in self.fetched]

    def _graded_callees(self, function: str) -> list[str]:
        """The functions that a function calls itself, or through private helpers."""
        reached = self.reach(function, frozenset(self._plain)) if function in self._plain else ()
        return [f for f in self._plain if f != function and f in reached]

    def _reach(self, function: str, stop_at: frozenset[str] = frozenset()) -> set[str]:
        """It, and all that the reference's version can use. A method's check uses its class."""
        if function.endswith(".py"):
            modules = [function.removesuffix(".py")]
            for module in modules:
                imported = imported_by(ast.parse(self.sources[module])) & self.sources.keys()
                modules += imported.difference(modules)
            return {function}.union(*(defined_in(self.sources[module]) for module in modules))
        top = function.partition(".")[0]
        reached, waiting = {function, top}, [getattr(self.right, top)]
        while waiting:
            for name, used in self._used_by(waiting.pop()).items():
                if name not in reached and name not in stop_at:
                    waiting.append(used)
                reached.add(name)
        return reached

    def _used_by(self, code: Any) -> dict[str, Any]:
        if inspect.isclass(code):
            kinds = [kind for kind in code.__mro__ if kind.__module__ in self.sources]
            members = {f"{k.__name__}.{n}": v for k in kinds for n, v in vars(k).items()}
            return members | {kind.__name__: kind for kind in kinds}
        code = inspect.unwrap(code.fget if isinstance(code, property) and code.fget else code)
        if not inspect.isfunction(code):
            return {}
        names = names_in(code.__code__)
        found = {name: code.__globals__[name] for name in names if name in code.__globals__}
        for module in [v for v in found.values() if inspect.ismodule(v)]:
            if module.__name__ in self.sources:  # as in `planning.sweep(...)`
                found |= {name: vars(module)[name] for name in names if name in vars(module)}
        return {
            name: value
            for name, value in found.items()
            if getattr(value, "__module__", None) in self.sources
            or not (callable(value) or inspect.ismodule(value))
        }


def names_in(code: CodeType) -> list[str]:
    nested = [name for c in code.co_consts if isinstance(c, CodeType) for name in names_in(c)]
    scripts = [c for c in code.co_consts if isinstance(c, str) and c.endswith(".py")]
    return [*code.co_names, *nested, *scripts]
