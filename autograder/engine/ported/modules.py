"""What `import` gives a ported suite: its own modules, and stand-ins for the submission's."""

import builtins
import contextlib
import importlib
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn

from autograder.engine.calls.context import ask, current
from autograder.engine.calls.result import CallFailed
from autograder.engine.ported.guard import Guard, library_paths
from autograder.engine.ported.stage import Stage
from autograder.engine.ported.student import PortedStudent
from autograder.sandbox import lending, mirror
from autograder.sandbox.objects import GET
from autograder.sandbox.stand_in import Method, StandIn

Names = dict[str, dict[str, str]]  # by file; see `mirror.names_of`


def in_worker(function: Callable[..., Any], *arguments: Any) -> Any:
    """Runs one of `sandbox/mirror.py`'s helpers. That is no step of the test's."""
    answer = ask("student", ".__call__", (function, *arguments))
    del current().calls[-1]
    return answer


class Modules:
    """Python's first finder, and the loader of all that it finds."""

    def __init__(
        self, stage: Stage, guard: Guard, student: PortedStudent, names: Names, learns: bool
    ) -> None:
        """`names` are those that the solution has. If it `learns`, it fills them in."""
        self.stage, self.guard, self.student = stage, guard, student
        self.names, self.learns = names, learns
        self._graded = {file.removesuffix(".py"): file for file in student.manifest.files}
        self._libraries = library_paths()
        self._made: set[str] = set()
        self._imported: set[str] = set()  # the submission's files
        text, stems = stage.text.decode(errors="replace"), "|".join(self._graded)
        # As in `from submission.agents import Agent`.
        found = re.findall(rf"(?:from|import) +([\w.]+?)(?:\.| +import +)(?:{stems})\b", text)
        self._packages = {name.rsplit(".", n)[0] for name in found for n in range(9)}

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        tops = {name.partition("/")[0].removesuffix(".py") for name in self._own_names()}
        names = [name for name in sys.modules if name.partition(".")[0] in tops]
        aside, path = {name: sys.modules.pop(name) for name in names}, sys.path[:]
        sys.meta_path.insert(0, self)
        try:
            with mirror.patched(_inspection()):
                yield
        finally:
            sys.meta_path.remove(self)
            sys.path[:] = path
            for name in self._made:
                sys.modules.pop(name, None)
            sys.modules.update(aside)
            lending.PORTED.clear()

    def _own_names(self) -> list[str]:
        own = [name for name in self.stage.own if name.endswith(".py")]
        names = [*self._graded, *own, *(name.removeprefix(f"{self.stage.tests}/") for name in own)]
        return [name for name in names if name.removesuffix(".py") not in sys.stdlib_module_names]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        # A suite often adds folders that hold the submission, where Python must never look.
        sys.path[:] = [p for p in sys.path if str(p).startswith(tuple(self._libraries))]
        package, _, last = name.rpartition(".")
        if package and package not in self._made:
            return None
        if name in self._graded:
            return self._spec(name, self._graded[name])
        if name in sys.stdlib_module_names:
            return None
        stems = [f"{home}{name.replace('.', '/')}" for home in (f"{self.stage.tests}/", "")]
        for file in (f"{stem}{end}" for stem in stems for end in ("/__init__.py", ".py")):
            if file in self.stage.own:
                return self._spec(name, file, file.endswith("/__init__.py"))
        if last in self._graded:  # and the suite has no reference of that name there
            return self._spec(name, self._graded[last])
        inside = tuple(f"{stem}/" for stem in stems)
        holds_code = any(f.startswith(inside) and f.endswith(".py") for f in self.stage.own)
        if holds_code or (name in self._packages and name not in self.student.manifest.packages):
            return self._spec(name, "", True)
        return None

    def _spec(self, name: str, file: str, is_package: bool = False) -> ModuleSpec:
        origin = str(self.stage.root / file) if file else None
        spec = ModuleSpec(name, self, origin=origin, loader_state=file, is_package=is_package)  # type: ignore[arg-type]
        spec.has_location = bool(file)
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        self._made.add(spec.name)
        if spec.loader_state not in self._graded.values():
            return None
        module = _Submitted(spec.name)
        vars(module).pop("__doc__")
        vars(module)["__bellmark__"] = _Link(self, spec.loader_state)
        return module

    def exec_module(self, module: Any) -> None:
        file = module.__spec__.loader_state
        if isinstance(module, _Submitted):
            module.__bellmark__.connect(file in self._imported)
            self._imported.add(file)
        elif file:
            self.stage.note_opened(module.__file__)
            if module.__name__ not in self.student.provided:
                lending.PORTED.add(module.__name__)
            vars(module).update(type=_Type, issubclass=_is_subclass)
            code = compile(self.stage.own[file], module.__file__, "exec", dont_inherit=True)
            exec(code, vars(module))

    def get_code(self, name: str) -> NoReturn:
        """As `runpy.run_module` asks."""
        self.guard.refuse_loading(name)


class _Link:
    """Between one of the submission's modules and its stand-in."""

    def __init__(self, modules: Modules, file: str) -> None:
        self._modules, self._file = modules, file
        self.deleted: set[str] = set()

    @property
    def known(self) -> dict[str, str]:
        return self._modules.names.get(self._file, {})

    def connect(self, is_again: bool) -> None:
        try:
            self.module = self._fetch(self._file)
        except CallFailed as error:
            raise ModuleNotFoundError(str(error), name=self._file[:-3]) from None
        del current().calls[-1]
        around = self._modules.student.around
        if is_again or around.patches or around.streams:  # the test is of what its top level does
            ask("student", ".__call__", (mirror.run_again, self.module))
        if self._modules.learns:
            self._modules.names[self._file] = dict(in_worker(mirror.names_of, self.module))

    def _fetch(self, name: str) -> Any:
        self._modules.student.look_in(self._file, name)
        value = ask("student", GET, (name,))
        if issubclass(type(value), StandIn):
            value._home.names.setdefault(value._number, name.removesuffix(".py"))
        return value

    def get(self, name: str, is_wanted: bool = True) -> Any:
        library, _, inner = self.known.get(name, "").partition(":")
        permitted = (*sys.stdlib_module_names, *self._modules.student.manifest.packages)
        if library.partition(".")[0] in permitted and f"{library}.py" not in self._modules.names:
            module = importlib.import_module(library)
            if inner:
                return getattr(module, inner)
            self._modules.student.around.watch(module)  # for `patch("agents.random.choice")`
            return module
        try:
            return self._fetch(name)
        except CallFailed as error:
            if current().calls[-1][1].outcome not in ("missing", "error"):  # type: ignore[union-attr]
                raise
            # If the solution has it, the test has failed, even if it expects an error.
            if not (is_wanted and name in self.known) or name in self.deleted:
                del current().calls[-1]
            raise AttributeError(str(error)) from None

    def exported(self) -> list[str]:
        """Only the solution's names, or `import *` could replace a test's `len`."""
        names = []
        for name in (name for name in self.known if name[0] != "_"):
            with contextlib.suppress(AttributeError):
                self.get(name, is_wanted=False)
                names.append(name)
        return names


class _Submitted(ModuleType):
    __bellmark__: _Link

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return self.__bellmark__.exported()
        if name.startswith("__") and name not in self.__bellmark__.known:
            raise AttributeError(name)
        return self.__bellmark__.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__"):
            return super().__setattr__(name, value)
        self.__bellmark__.deleted.discard(name)
        return setattr(self.__bellmark__.module, name, value)

    def __delattr__(self, name: str) -> None:
        self.__bellmark__.deleted.add(name)  # as `patch` does, before it puts the original back
        delattr(self.__bellmark__.module, name)

    def __dir__(self) -> list[str]:
        return [name for name, _ in in_worker(mirror.names_of, self.__bellmark__.module)]

    __doc__ = property(lambda self: self.__bellmark__.module.__doc__)


def _is_remote(value: Any) -> bool:
    return issubclass(type(value), StandIn | Method)


class _LikeType(type):
    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        if len(arguments) == 1 and issubclass(type(arguments[0]), StandIn):
            return in_worker(mirror.class_of, arguments[0])
        return (type if cls is _Type else super().__call__)(*arguments, **keywords)

    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, type) or (_is_remote(value) and inspect.isclass(value))

    def __getitem__(cls, kind: Any) -> Any:
        return type[kind]

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is type

    __hash__ = type.__hash__


class _Type(type, metaclass=_LikeType):
    """A suite's `type`, so that `type(agent) is Agent`."""


def _is_subclass(kind: Any, classes: Any) -> bool:
    if _is_remote(kind):
        return in_worker(mirror.is_subclass, kind, classes) is True
    return builtins.issubclass(kind, classes)


def _inspection() -> list[mirror.Patch]:
    signature, lines, is_class = inspect.signature, inspect.getsourcelines, inspect.isclass

    def signature_of(subject: Any, **options: Any) -> inspect.Signature:
        if not _is_remote(subject):
            return signature(subject, **options)
        empty, Parameter = inspect.Parameter.empty, inspect.Parameter
        return inspect.Signature([
            Parameter(name, kind, default=(*default, empty)[0], annotation=(*note, empty)[0])
            for name, kind, default, note in in_worker(mirror.parameters_of, subject)
        ])  # fmt: skip

    def lines_of(subject: Any) -> Any:
        return in_worker(mirror.source_of, subject) if _is_remote(subject) else lines(subject)

    def is_a_class(subject: Any) -> bool:
        described = subject._description if issubclass(type(subject), StandIn) else ""
        return is_class(subject) or "builtins.type|" in described

    replaced = {"signature": signature_of, "getsourcelines": lines_of, "isclass": is_a_class}
    return [(inspect, name, function) for name, function in replaced.items()]
