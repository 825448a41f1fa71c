"""Imports a submission from memory, statement by statement, within its list of packages."""

import builtins
import importlib
import marshal
import sys
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from autograder.sandbox.experiments import bound_by, experiments
from autograder.sandbox.parsing import Problem, is_plain_definition, parse, remember_lines
from autograder.sandbox.protocol import Load, Source

# The parent that lets `from . import helpers` work in a file that is in no package.
_PARENT = "submission"
_MAX_COMPILED_BYTES = 500_000  # to fit in a reply

Statement = tuple[int, bool, CodeType]  # its line, whether it is a plain definition, its code


class Importer:
    def __init__(self, request: Load, announce: Callable[[str, int], None]) -> None:
        self.request = request
        self.announce: Callable[[str, int], None] | None = announce
        self.labels = {source.label for sources in request.modules.values() for source in sources}
        self.packages = {name.rpartition(".")[0] for name in request.modules}
        self.unparsed: list[Problem] = []
        self.failed: list[Problem] = []
        self.lost: dict[str, str] = {}  # why a name that the code sets is not there
        self.compiled = ""  # the module's statements, to spare later workers the parsing

    def load(self) -> tuple[ModuleType, list[Problem], list[Problem]]:
        """Returns the module, the sources that do not parse, and the statements that failed."""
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
        module.__file__ = f"{module.__name__}.py"
        module.__package__ = module.__package__ or _PARENT
        module.__spec__ = None
        if any(source.is_cell for source in sources):
            vars(builtins).setdefault("display", print)
        for source in sources:
            remember_lines(source)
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
