"""Imports a submission as Python does. Where that fails, the failing statement is skipped."""

import __future__

import ast
import builtins
import contextlib
import functools
import importlib
import inspect
import linecache
import os
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import PathFinder, SourceFileLoader
from traceback import walk_tb
from types import ModuleType
from typing import Any

from autograder.sandbox import cells, statements
from autograder.sandbox.finder import Finder
from autograder.sandbox.protocol import Files, Place

Problem = tuple[str, int, str]  # label, line, reason
Timer = Callable[[Place, bool], contextlib.AbstractContextManager[Any]]  # is it skipped?
_NOTEBOOK = "__notebook__"
_POSTPONED = __future__.annotations.compiler_flag
_ANNOTATED = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.AnnAssign)


class _Loader(SourceFileLoader):
    def __init__(self, importer: "Importer", name: str, path: str) -> None:
        super().__init__(name, path)
        self._importer = importer

    def exec_module(self, module: ModuleType) -> None:
        self._importer.run(self.get_data(self.path), self.path, vars(module))


class Importer:
    def __init__(self, sent: Files, root: str, timer: Timer) -> None:
        self.sent, self._timer = sent, timer
        self.finder = Finder(sent, root, functools.partial(_Loader, self))
        self.skip: frozenset[Place] = frozenset()
        self.unparsed: list[Problem] = []
        self.notes: list[Problem] = []
        self.lost: dict[str, str] = {}  # why a name that the code sets is not there
        # A helper's errors go to the code that imports it, until that code fails by one.
        self._lenient = {*self.finder.graded.values(), *self.finder.cells}
        self._guards: list[Callable[[], contextlib.AbstractContextManager[None]]] = []
        self._graded = [name for names in sent.functions.values() for name in names]
        self._cell_flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT  # a `__future__` import adds to them
        self._modules: dict[str, ModuleType] = {}
        sys.meta_path[sys.meta_path.index(PathFinder)] = self.finder
        vars(builtins)[statements.GUARD] = lambda number: self._guards[number]()

    def module(self, file: str) -> ModuleType:
        """The one that stands for a file that the assignment asks for."""
        path, name = self.sent.paths[file], file.removesuffix(".py")
        if path not in self._modules:
            if self.enter(file) != getattr(sys.modules.get(name), "__file__", None):
                sys.modules.pop(name, None)  # a library of that name
            is_notebook = path in self.sent.notebooks
            self._modules[path] = (
                self._notebook(path) if is_notebook else importlib.import_module(name)
            )
        return self._modules[path]

    def enter(self, file: str) -> str:
        """Sets Python up as for a program beside this file. Returns its path."""
        sys.argv[:] = [self.finder.full(self.sent.paths[file])]
        os.chdir(folder := os.path.dirname(sys.argv[0]))
        if folder not in sys.path:
            sys.path.insert(0, folder)
        return sys.argv[0]

    def why_missing(self, file: str, missing: Exception) -> str:
        """The statement that would have set the name, or a name that may have been meant for it."""
        name = str(missing)
        if name in self.lost or not file:
            return self.lost.get(name, "")
        others = {
            each.lower(): each for each in vars(self.module(file)) if each not in self._graded
        }
        near = importlib.import_module("difflib").get_close_matches(name.lower(), others, 1, 0.8)
        return f"near {others[near[0]]}" if near else ""

    def _notebook(self, path: str) -> ModuleType:
        module = sys.modules[_NOTEBOOK] = ModuleType(_NOTEBOOK)
        names, shell = vars(module), cells.Shell(vars(module))
        names.update(__file__=self.finder.full(path), get_ipython=lambda: shell, display=print)
        before = {file: _content(file) for file in self.sent.functions}
        for cell in self.sent.notebooks[path]:
            importlib.invalidate_caches()  # an earlier cell may have written a file
            self.run(cell.code, cell.label, names)
        for file, functions in self.sent.functions.items():
            if _content(file) != before[file]:  # as `%%writefile q_learning.py` does
                self._lenient.add(os.path.abspath(file))
                written = vars(importlib.import_module(file.removesuffix(".py")))
                names.update({f: written[f] for f in functions if f in written and f not in names})
        return module

    def run(self, source: bytes, filename: str, names: dict[str, Any]) -> None:
        """Runs a file or a cell."""
        is_cell = filename in self.finder.cells
        flags = self._cell_flags * is_cell
        report = functools.partial(self._note_unparsed, filename)
        try:
            text = statements.text_of(source, filename)
            with self._timer((self.label(filename), 0), False):
                tree = (cells.parse_cell if is_cell else ast.parse)(text, filename)
            head, body = statements.split(tree)
            body = [self._guarded(statement, head, filename, names) for statement in body]
            code = statements.compiled_without_faults(head, body, filename, flags, report)
        except statements.UNCOMPILABLE as error:
            return report(error)
        self._cell_flags |= code.co_flags & _POSTPONED * is_cell
        self.finder.adopt(filename, names)
        if inspect.iscoroutine(waiting := eval(code, names)):
            importlib.import_module("asyncio").run(waiting)

    def _guarded(
        self, statement: ast.stmt, head: list[ast.stmt], filename: str, names: dict[str, Any]
    ) -> ast.stmt:
        place = (self.label(filename), statement.lineno)
        self._guards.append(lambda: self._guard(statement, head, filename, place, names))
        runs = ast.copy_location(ast.Pass(), statement) if place in self.skip else statement
        return statements.guarded(runs, len(self._guards) - 1)

    @contextlib.contextmanager
    def _guard(
        self, statement: ast.stmt, head: list[ast.stmt], filename: str, place: Place,
        names: dict[str, Any],
    ) -> Iterator[None]:  # fmt: skip
        def again(flags: int = 0) -> None:
            exec(statements.compiled([*head, statement], filename, flags), names)

        functions = {f: names[f] for f in self._graded if callable(names.get(f))}
        if place in self.skip:
            self._lose(statement, place, "It did not finish.")
        with self._timer(place, place in self.skip):
            try:
                yield
            except BaseException as first:
                if filename not in self._lenient:
                    raise
                error = _error_of(lambda failed=first: self.forgiving(again, failed))  # type: ignore[misc]
                is_annotated = isinstance(statement, _ANNOTATED) and isinstance(error, Exception)
                if is_annotated and not _error_of(lambda: again(_POSTPONED)):
                    self._note(place, "has annotations that fail, so they were ignored.", error)
                elif error:
                    self._note(place, "was skipped, and the rest was graded.", error)
                    self._lose(statement, place, f"It raised {self.describe(error)}")
        for name in (name for name in functions if not callable(names.get(name))):
            names[name] = functions[name]  # as after `learning_rate = 0.1` in an experiment
            reason = f"was skipped, and the rest was graded. It would replace your function {name}."
            self.notes.append((*place, reason))

    def forgiving(self, action: Callable[[], Any], error: BaseException | None = None) -> Any:
        """Tries again while an import behind the failure could be made to work."""
        while error is None or self._loosen(error):
            try:
                return action()
            except BaseException as raised:
                error = raised
        raise error

    def _loosen(self, error: BaseException) -> bool:
        frames = [
            pair
            for pair in walk_tb(error.__traceback__)
            if self.finder.is_own(pair[0].f_code.co_filename)
        ]
        is_import = isinstance(error, ImportError) and frames
        if is_import and self.finder.look_further(error, *frames[-1]):  # type: ignore[arg-type]
            return True
        helpers = {f.f_code.co_filename for f, _ in frames if f.f_code.co_name == "<module>"}
        is_new = not helpers <= self._lenient and not isinstance(error, KeyboardInterrupt)
        self._lenient |= helpers
        return is_new

    def _note(self, place: Place, what: str, error: Any) -> None:
        if not self._unset_by(error):  # one skipped import need not be reported on every use
            self.notes.append((*place, f"{what} It raised {self.describe(error)}"))

    def _note_unparsed(self, filename: str, error: BaseException) -> None:
        line = getattr(error, "lineno", None) or 1
        code = linecache.getline(filename, line).strip().replace("\0", "")[:200]
        reason = f"{type(error).__name__}: {getattr(error, 'msg', error)}\n    {code}".rstrip()
        if filename not in self._lenient:
            raise SyntaxError(f"{self.label(filename)}, line {line}: {reason}") from None
        self.unparsed.append((self.label(filename), line, reason))

    def _lose(self, statement: ast.stmt, place: Place, reason: str) -> None:
        for name in statements.names_set_by(statement):
            self.lost[name] = f"{place[0]}, line {place[1]} sets {name}, but was skipped. {reason}"

    def _unset_by(self, error: BaseException) -> str:
        """The skipped statement behind a NameError, if there is one."""
        return self.lost.get(str(error.name), "") if type(error) is NameError else ""

    def label(self, filename: str) -> str:
        """The path from the folder of the first graded file."""
        if filename in self.finder.cells:
            return filename
        first = self.finder.full(next(iter(self.sent.paths.values())))
        is_graded = filename in self.finder.graded.values()
        home = os.path.dirname(filename if is_graded else first)
        return os.path.relpath(filename, home).replace(os.sep, "/")

    def describe(self, error: BaseException) -> str:
        """With what went wrong in importing, if that lies behind it."""
        try:
            message = str(error).replace(self.finder.root, "")[:500]  # it differs between runs
        except BaseException:  # its __str__ is the submission's code too
            message = ""
        name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__[:60]
        causes = [self._unset_by(error)]
        if type(error) is ModuleNotFoundError and error.name:
            causes = [self.finder.why_absent(error.name)]
        elif type(error) is ImportError or type(getattr(error, "obj", None)) is ModuleType:
            causes = [f"{label}, line {line} {why}" for label, line, why in self.notes[:3]]
        return "\n".join([f"{name}: {message}" if message else name, *causes]).strip()


def _error_of(action: Callable[[], Any]) -> BaseException | None:
    try:
        action()
    except BaseException as error:
        return error
    return None


def _content(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()
