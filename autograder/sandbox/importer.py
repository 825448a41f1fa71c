"""Imports a submission from memory, statement by statement, within its list of packages."""

import builtins
import importlib
import marshal
import posixpath
import sys
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from autograder.sandbox.experiments import bound_by, experiments
from autograder.sandbox.folders import lay_out
from autograder.sandbox.parsing import Problem, is_plain_definition, parse, remember_lines
from autograder.sandbox.protocol import Load, Source

# The parent that lets `from . import helpers` work in a file that is in no package.
_PARENT = "submission"
_MAX_COMPILED_BYTES = 500_000  # to fit in a reply

Statement = tuple[int, bool, CodeType]  # its line, whether it is a plain definition, its code


class _Loader(SourceFileLoader):
    """Its base class is what lets `importlib.resources` and `pkgutil` find a package's files."""

    def __init__(self, name: str, path: str, run: Callable[[ModuleType], None]) -> None:
        super().__init__(name, path)
        self._run = run

    def exec_module(self, module: ModuleType) -> None:
        self._run(module)


class Importer:
    def __init__(self, request: Load, announce: Callable[[str, int], None]) -> None:
        self.request = request
        self.announce: Callable[[str, int], None] | None = announce
        self.labels = {source.label for sources in request.modules.values() for source in sources}
        self.packages = {name.rpartition(".")[0] for name in request.modules}
        self.modules: list[ModuleType] = []
        self.unparsed: list[Problem] = []
        self.failed: list[Problem] = []
        self.lost: dict[str, str] = {}  # why a name that the code sets is not there
        self.compiled = ""  # the module's statements, to spare later workers the parsing

    def load(self) -> tuple[ModuleType, list[Problem], list[Problem]]:
        """Returns the module, the sources that do not parse, and the statements that failed."""
        self._files = lay_out(self.request)
        sys.meta_path.insert(0, self)
        name = self.request.module
        module = sys.modules[name] = ModuleType(name)
        sources = self.request.modules[name]
        if self.request.compiled:
            statements = marshal.loads(a2b_base64(self.request.compiled))
        else:
            statements = self._statements(sources)
            if len(data := marshal.dumps(statements)) < _MAX_COMPILED_BYTES:
                self.compiled = b2a_base64(data).decode()
        self._run(module, sources, statements)
        # A file that a function imports later is part of that call, and has its time limit.
        self.announce = None
        loaded, self.unparsed, self.failed = (module, self.unparsed, self.failed), [], []
        return loaded

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        is_library = top in sys.stdlib_module_names or top in self.request.packages
        if is_library and not self._asked_by_submission():
            return None  # a file of the submission may share a library's name
        if spec := self._own_spec(name):
            return spec
        if path is None and not is_library and self._asked_by_submission():
            allowed = " and ".join([*self.request.packages, "the standard library"])
            raise ModuleNotFoundError(
                f"{name} is not among your files, and this assignment allows only {allowed}",
                name=name,
            )
        return None

    def _own_spec(self, name: str) -> ModuleSpec | None:
        own = _own_name(name)
        is_folder = not own or any(f"{p}.".startswith(f"{own}.") for p in self.packages)
        if own not in self.request.modules and (not is_folder or own in sys.stdlib_module_names):
            return None
        file = self._file_of(name)
        spec = ModuleSpec(name, _Loader(name, file, self.exec_module), origin=file)
        if is_folder or file.endswith("/__init__.py"):
            spec.submodule_search_locations = [posixpath.dirname(file)]
        return spec

    def _file_of(self, name: str) -> str:
        own = _own_name(name)
        if own in self.request.modules:
            return self._files.get(own, f"./{own}.py")
        return posixpath.join(".", *own.split("."), "__init__.py")

    def exec_module(self, module: ModuleType) -> None:
        sources = self.request.modules.get(_own_name(module.__name__), ())
        self._run(module, sources, self._statements(sources))

    def _asked_by_submission(self) -> bool:
        """A permitted package may import what it likes."""
        frame: Any = sys._getframe(2)
        while frame and (
            frame.f_code.co_filename.startswith("<frozen importlib")
            or frame.f_globals is vars(importlib)
        ):
            frame = frame.f_back
        return bool(frame) and frame.f_code.co_filename in {*self.labels, "<string>"}

    def _run(
        self, module: ModuleType, sources: tuple[Source, ...], statements: list[Statement]
    ) -> None:
        self.modules.append(module)
        module.__file__ = self._file_of(module.__name__)
        if not module.__package__:
            module.__package__, module.__spec__ = _PARENT, None
        if any(source.is_cell for source in sources):
            vars(builtins).setdefault("display", print)
        for source in sources:
            remember_lines(source, module.__file__)
        for statement in statements:
            self._execute(*statement, vars(module))

    def _execute(self, line: int, is_plain: bool, code: CodeType, names: dict[str, Any]) -> None:
        place = (code.co_filename, line)
        if place in self.request.skip:
            return self._lose(code, place, "It did not finish.")
        if self.announce and not is_plain:
            self.announce(*place)
        functions = {f: names[f] for f in self.request.functions if callable(names.get(f))}
        try:
            exec(code, names)
        except BaseException as error:
            reason = f"It raised {describe(error)}"
            if not self._unset_by(error):  # one skipped import need not be reported on every use
                self.failed.append((*place, reason))
            self._lose(code, place, reason)
        for name in (name for name in functions if not callable(names.get(name))):
            names[name] = functions[name]  # as after `learning_rate = 0.1` in an experiment
            self.failed.append((*place, f"It would replace your function {name}."))

    def _lose(self, code: CodeType, place: tuple[str, int], reason: str) -> None:
        for name in bound_by(code):
            self.lost[name] = f"{place[0]}, line {place[1]} sets {name}, but was skipped. {reason}"

    def cause_of(self, error: BaseException) -> str:
        """What went wrong in importing, if that lies behind an error in a call."""
        is_from_module = type(error) is AttributeError and type(error.obj) is ModuleType
        if not (type(error) is ImportError or is_from_module):
            return self._unset_by(error)
        causes = [f"{label}, line {line}: {reason}" for label, line, reason in self.unparsed[:1]]
        causes += [f"{label}, line {line} was skipped. {why}" for label, line, why in self.failed]
        return "\n".join(causes[:3])

    def _unset_by(self, error: BaseException) -> str:
        """The skipped statement behind a NameError, if there is one."""
        return self.lost.get(str(error.name), "") if type(error) is NameError else ""

    def _statements(self, sources: tuple[Source, ...]) -> list[Statement]:
        parsed = [pair for source in sources for pair in parse(source, self.unparsed)]
        left_out = set()
        if self.request.skip_experiments:
            graded = set(self.request.functions)
            left_out = experiments(parsed, graded, any_call=len(self.request.skip) > 2)
        return [(s.lineno, is_plain_definition(s), code) for s, code in parsed if s not in left_out]


def _own_name(name: str) -> str:
    return "" if name == _PARENT else name.removeprefix(f"{_PARENT}.")


def describe(error: BaseException) -> str:
    try:
        message = str(error)[:500]
    except BaseException:  # its __str__ is the submission's code too
        message = ""
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__[:60]
    return f"{name}: {message}" if message else name
