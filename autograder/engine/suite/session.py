"""One pytest session, which collects the suites once and then runs checks on request."""

import contextlib
import functools
import importlib
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar
from unittest import TestCase

import pytest

from autograder.course.layout import Assignment, Phase
from autograder.engine.calls.context import Context, current
from autograder.engine.calls.result import Answerer
from autograder.engine.scoring import Trial, attempt, conclude
from autograder.engine.suite.case import Case
from autograder.engine.suite.check import Check, checks_from
from autograder.engine.suite.errors import broken_suite, unknown_argument
from autograder.engine.suite.plugin import Suite, SuitePlugin
from autograder.engine.suite.solution import Solutions
from autograder.errors import CourseError, UsageError
from autograder.sandbox.call import Call
from autograder.sandbox.client import OutOfTime, WorkerFault
from autograder.sandbox.objects import FORGET

T = TypeVar("T")
Until = Callable[[Trial], bool]

# Each of these costs time at start-up or on every check, and grading uses none.
_UNUSED_PLUGINS = """
    assertion cacheprovider capture debugging doctest faulthandler junitxml legacypath
    logging pastebin setuponly setupplan stepwise terminal terminalprogress threadexception
    unraisableexception warnings
"""


class Session(SuitePlugin, Generic[T]):
    def __init__(self, assignment: Assignment, phases: list[Phase]) -> None:
        self.assignment, self.phases = assignment, phases
        self.solutions = Solutions(assignment) if assignment.solution.is_dir() else None
        self.suites = {phase: Suite(assignment, phase, self.solutions) for phase in phases}
        self.checks: list[Check] = []
        self._result: list[T] = []
        self._constants: dict[pytest.Item, dict[str, Any]] = {}  # of checks with no fixtures
        self._error: BaseException | None = None

    def host(self, work: Callable[[], T]) -> T:
        """Runs `work` inside pytest, once the suites are collected."""
        require_asserts()
        self._work, self._working_folder, course = work, Path.cwd(), self.assignment.course
        folders = [self.assignment.suite(phase) for phase in self.phases]
        arguments = [
            *(str(folder.relative_to(course)) for folder in folders if folder.is_dir()),
            *(f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS.split()),
            *("-c", os.devnull, "--import-mode=importlib", "--disable-plugin-autoload"),
            "--rootdir=.",
            f"--confcutdir={self.assignment.folder.relative_to(course)}",
        ]
        if not folders[0].is_dir():
            checks_from(self.assignment, self.phases, [])
        try:
            os.chdir(course)  # pytest would read a `[`, `::` or `$` in its path as syntax
            with _apart_from_other_runs(course):
                status = pytest.main(arguments, plugins=[self])
        finally:
            os.chdir(self._working_folder)
        if self._error:
            raise self._error
        if status == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
        if not self._result:
            raise CourseError(
                f"pytest could not start on {self.assignment.folder}. "
                "Run `pytest` there to see why."
            )
        return self._result[0]

    def run(
        self, check: Check, student: Answerer, reference: Answerer, until: Until = lambda _: False
    ) -> list[Trial]:
        """A trial for each of its cases, or up to the first that `until` accepts."""
        self._check, self._answerers, self._until = check, (student, reference), until
        self._trials: list[Trial] = []
        self._outer: Context | None = None
        self._has_fixtures = False
        self._kept = 0  # the student's objects below this number are the fixtures'
        # With no next item, pytest tears every fixture down, so none outlives a submission.
        for item, following in zip(check.items, [*check.items[1:], None], strict=True):
            self._run_item(item, following)
        if error := self._error:
            self._error = None
            if type(error) is not CourseError or str(self.assignment.folder) in str(error):
                raise error
            place = self.assignment.folder / check.name
            raise CourseError(f"{error}\nThis came up in {place}.") from error
        return self._trials

    def _run_item(self, item: pytest.Function, following: pytest.Function | None) -> None:
        # For fixtures, and all that pytest runs itself. An object may serve the next item too.
        name = f"{self._check.name} {self._check.items.index(item)}"
        self._context = Context(*self._answerers, name, self._outer)
        self._ran_unittest = False
        self._failed: Trial | None = None
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        self._outer = self._context
        if self._failed or self._ran_unittest:
            self._add(conclude(self._check, self._context, None))

    def context_for(self, item: pytest.Item) -> Context:
        return self._context

    def _add(self, trial: Trial) -> None:
        """A failure that pytest caught on the way, as in a subtest, is this trial's."""
        if failed := self._failed:
            failed.case = trial.case
            if trial.score is not None:
                failed.score = trial.score
            if trial.leaderboard_value is not None:
                failed.leaderboard_value = trial.leaderboard_value
        self._trials.append(failed or trial)
        self._failed = None

    def import_beside_suite(self, name: str) -> Any:
        try:
            return importlib.import_module(f"assignments.{self.assignment.name}.public.{name}")
        except Exception as error:
            raise broken_suite(self.assignment, self.assignment.suite("public"), error) from error

    def suite_at(self, path: Path) -> Suite:
        return next(s for p, s in self.suites.items() if self.assignment.suite(p) in path.parents)

    def bundles(self, cases: list[Case], needs_fixtures: bool) -> list[list[Case]]:
        """pytest's set-up costs more than most cases do, so they share one where they can."""
        return super().bundles(cases, needs_fixtures) if needs_fixtures else [cases]

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        """pytest's unittest runner reads these options of the debugging plugin, which is off."""
        parser.addoption("--trace", action="store_true")
        parser.addoption("--pdb", action="store_true", dest="usepdb")
        parser.addoption("--tb", dest="tbstyle", default="no")  # nobody reads its tracebacks

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except Exception as error:  # pytest would print it, and end
            raise broken_suite(self.assignment, self.assignment.folder, error) from error

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str, obj: Any) -> None:
        if name.startswith("test") and type(obj).__module__.startswith("gradescope_utils."):
            decorator = type(obj).__name__
            raise CourseError(
                f"{collector.path}::{name}: @{decorator} needs parentheses. Add them."
            )

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo and not self._error:
            self._error = broken_suite(self.assignment, node.path, call.excinfo.value)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        """As when a suite's top level exits, or a conftest.py's hook raises."""
        self._error = broken_suite(self.assignment, self.assignment.folder, excinfo.value)
        return True

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        os.chdir(self._working_folder)
        if not self._error:
            try:
                self.checks = checks_from(self.assignment, self.phases, session.items)
                symptoms = self.assignment.suite("public") / "symptoms.py"
                if "hidden" in self.phases and symptoms.exists():
                    self.import_beside_suite("symptoms")  # so that staff meet its faults first
                self._result.append(self._work())
            except BaseException as error:  # pytest would swallow it
                self._error = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        """pytest makes a fixture of each parameter too."""
        is_constant = fixturedef.func.__module__ in (SuitePlugin.__module__, "_pytest.python")
        self._has_fixtures |= not is_constant

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Looking a constant up again would take longer than most checks do."""
        super().pytest_runtest_setup(item)
        if isinstance(item, pytest.Function):
            item.funcargs.update(self._constants.get(item, {}))

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        if not self._has_fixtures:
            self._constants[pyfuncitem] = {
                name: value for name, value in pyfuncitem.funcargs.items() if name != "request"
            }
        parameters = _parameters(pyfuncitem.function)
        given = {name: value for name, value in pyfuncitem.funcargs.items() if name in parameters}
        mark = pyfuncitem.get_closest_marker("bellmark_cases")
        fields = mark.args[1] if mark else []
        # Diagnosis runs a check again on other answers. It cannot redo these parts of one.
        repeatable = not self._context.calls and "subtests" not in parameters
        for case in cases_of(pyfuncitem):
            if self._error or (self._trials and self._until(self._trials[-1])):
                break
            taken = [name for name in fields if name in parameters]
            run = functools.partial(_run_case, pyfuncitem.obj, given, case, taken)
            outer = self._context
            self._kept = max([self._kept, *(number + 1 for number in outer.objects)])
            context = Context(*self._answerers, f"{outer.name} {case.name if case else ''}", outer)
            error = attempt(run, context)
            self._add(conclude(self._check, context, error, case, run if repeatable else None))
            if context.objects and self._trials[-1].outcome == "passed":
                context.student(Call(FORGET, (self._kept,)))
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Function, call: pytest.CallInfo[Any]
    ) -> Generator[None, Any, Any]:
        """Sees what pytest ran itself: fixtures, skips, subtests and unittest classes."""
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, UsageError | OutOfTime | WorkerFault):
            self._error = error
        elif isinstance(error, pytest.FixtureLookupError):
            self._error = unknown_argument(
                self.assignment, self._check.name, item, str(error.argname)
            )
        elif error and not self._failed:
            self._failed = conclude(self._check, current(), error)  # a subtest's is its case's
        elif call.when == "call" and isinstance(item.instance, TestCase):
            self._ran_unittest = True
        return report


def require_asserts() -> None:
    if sys.flags.optimize:
        raise UsageError("Python is set to skip every `assert`. Unset PYTHONOPTIMIZE.")


def cases_of(item: pytest.Function) -> list[Case | None]:
    mark = item.get_closest_marker("bellmark_cases")
    return list(mark.args[0]) if mark else [None]


def _run_case(test: Any, fixtures: dict[str, Any], case: Case | None, names: list[str]) -> Any:
    return test(**fixtures | (case.given(names) if case else {}))


@functools.cache
def _parameters(test: Callable[..., Any]) -> frozenset[str]:
    return frozenset(inspect.signature(test).parameters)


@contextlib.contextmanager
def _apart_from_other_runs(course: Path) -> Iterator[None]:
    """Neither the user's pytest settings nor another course's modules may reach a grade."""

    def take_modules() -> dict[str, Any]:
        names = [name for name in sys.modules if name.partition(".")[0] == "assignments"]
        return {name: sys.modules.pop(name) for name in names}

    settings = {
        n: os.environ.pop(n) for n in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS") if n in os.environ
    }
    modules = take_modules()
    # Left to itself, Python would take any folder of this name on its path for the course's.
    package = sys.modules["assignments"] = ModuleType("assignments")
    package.__path__ = [str(course / "assignments")]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pytest.PytestWarning)  # plain pytest shows them
            yield
    finally:
        take_modules()
        sys.modules.update(modules)
        os.environ.update(settings)
