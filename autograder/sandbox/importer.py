"""Imports a submission from memory, statement by statement, within its list of packages."""

import __future__

import ast
import builtins
import importlib
import linecache
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from types import CodeType, ModuleType
from typing import Any

from autograder.sandbox.experiments import bound_by, experiments
from autograder.sandbox.protocol import Load, Source

# The parent that lets `from . import helpers` work in a file that is in no package.
_PARENT = "submission"
# Annotations are never evaluated, so that a skipped import cannot take a `def` with it.
_FLAGS = __future__.annotations.compiler_flag
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Importer:
    def __init__(self, request: Load, announce: Callable[[str, int], None]) -> None:
        self.request = request
        self.announce = announce
        self.labels = {source.label for sources in request.modules.values() for source in sources}
        self.packages = {name.rpartition(".")[0] for name in request.modules}
        self.unparsed: list[tuple[str, int, str]] = []
        self.failed: list[tuple[str, int, str]] = []
        self.lost: dict[str, str] = {}  # why a name that the code sets is not there

    def load(self) -> ModuleType:
        sys.meta_path.insert(0, self)
        name = self.request.module
        module = sys.modules[name] = ModuleType(name)
        self._run(module, self.request.modules[name])
        return module

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not self._asked_by_submission():
            return None
        own = _own_name(name)
        is_package = not own or any(f"{p}.".startswith(f"{own}.") for p in self.packages)
        if own in self.request.modules or (is_package and own not in sys.stdlib_module_names):
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        if path is None and name not in {*sys.stdlib_module_names, *self.request.packages}:
            allowed = " and ".join([*self.request.packages, "the standard library"])
            raise ModuleNotFoundError(
                f"{name} is not among your files, and this assignment allows only {allowed}",
                name=name,
            )
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._run(module, self.request.modules.get(_own_name(module.__name__), ()))

    def _asked_by_submission(self) -> bool:
        """A permitted package may import what it likes."""
        frame: Any = sys._getframe(2)
        while frame and (
            frame.f_code.co_filename.startswith("<frozen importlib")
            or frame.f_globals is vars(importlib)
        ):
            frame = frame.f_back
        return bool(frame) and frame.f_code.co_filename in {*self.labels, "<string>"}

    def _run(self, module: ModuleType, sources: tuple[Source, ...]) -> None:
        module.__file__ = f"{module.__name__}.py"
        module.__package__ = module.__package__ or _PARENT
        module.__spec__ = None
        if any(source.is_cell for source in sources):
            vars(builtins).setdefault("display", print)
        statements = [pair for source in sources for pair in self._statements(source)]
        left_out = set()
        if self.request.skip_experiments:
            graded = set(self.request.functions)
            left_out = experiments(statements, graded, any_call=len(self.request.skip) > 2)
        for statement, code in statements:
            if statement not in left_out:
                self._execute(statement, code, vars(module))

    def _execute(self, statement: ast.stmt, code: CodeType, names: dict[str, Any]) -> None:
        place = (code.co_filename, statement.lineno)
        if place in self.request.skip:
            return self._lose(code, place, "It did not finish.")
        if not _is_plain_definition(statement):
            self.announce(*place)
        functions = {f: names[f] for f in self.request.functions if callable(names.get(f))}
        try:
            exec(code, names)
        except BaseException as error:
            reason = f"It raised {describe(error)}"
            if not self.cause_of(error):  # one skipped import need not be reported on every use
                self.failed.append((*place, reason))
            self._lose(code, place, reason)
        for name in (name for name in functions if not callable(names.get(name))):
            names[name] = functions[name]  # as after `learning_rate = 0.1` in an experiment
            self.failed.append((*place, f"It would replace your function {name}."))

    def _lose(self, code: CodeType, place: tuple[str, int], reason: str) -> None:
        for name in bound_by(code):
            self.lost[name] = f"{place[0]}, line {place[1]} sets {name}, but was skipped. {reason}"

    def cause_of(self, error: BaseException) -> str:
        """The skipped statement behind a NameError, if there is one."""
        return self.lost.get(str(error.name), "") if type(error) is NameError else ""

    def _statements(self, source: Source) -> Iterator[tuple[ast.stmt, CodeType]]:
        try:
            text = source.code.decode() if source.is_cell else decode_source(source.code)
        except (SyntaxError, ValueError, LookupError):
            # Saved in an older encoding. That mostly touches comments, which need not survive.
            text = source.code.decode("utf-8-sig", "replace")
        lines = [f"{line}\n" for line in text.split("\n")]  # splitlines splits at more than Python
        linecache.cache[source.label] = (len(text), None, lines, source.label)
        try:
            body = ast.parse(text, source.label).body
        except _UNPARSABLE as error:
            return self._note_unparsed(source, error)
        for statement in _with_single_imports(body):
            try:
                tree = ast.Module([statement], [])
                yield statement, compile(tree, source.label, "exec", _FLAGS, True)
            except _UNPARSABLE as error:
                self._note_unparsed(source, error)

    def _note_unparsed(self, source: Source, error: BaseException) -> None:
        line = getattr(error, "lineno", None) or 1
        reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        if b"\0" in source.code:
            reason = "the file is not UTF-8 text; save it again as UTF-8"
        code = linecache.getline(source.label, line).strip().replace("\0", "")[:200]
        self.unparsed.append((source.label, line, f"{reason}\n    {code}".rstrip()))


def _own_name(name: str) -> str:
    return "" if name == _PARENT else name.removeprefix(f"{_PARENT}.")


def _with_single_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """So that `import matplotlib, numpy` still gives numpy."""
    for statement in body:
        if isinstance(statement, ast.Import):
            yield from (ast.copy_location(ast.Import([n]), statement) for n in statement.names)
        else:
            yield statement


def _is_plain_definition(statement: ast.stmt) -> bool:
    """Runs none of the submission's code, so it can neither hang nor end the worker."""
    return (
        isinstance(statement, ast.FunctionDef)
        and not statement.decorator_list
        and all(
            default is None or isinstance(default, ast.Constant)
            for default in [*statement.args.defaults, *statement.args.kw_defaults]
        )
    )


def describe(error: BaseException) -> str:
    try:
        message = str(error)[:500]
    except BaseException:  # its __str__ is the submission's code too
        message = ""
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__[:60]
    return f"{name}: {message}" if message else name
