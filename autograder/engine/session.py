"""One pytest session, which collects the suites once and then runs checks on request."""

import contextlib
import functools
import importlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

import pytest

from autograder.course.layout import Assignment, Phase
from autograder.engine.bench import Bench
from autograder.engine.collection import Check, checks_from
from autograder.engine.fixtures import Suite, SuitePlugin
from autograder.engine.record import Case
from autograder.engine.solution import Solutions
from autograder.engine.trials import Trial, attempt, conclude
from autograder.errors import CourseError, UsageError

T = TypeVar("T")

# Each of these costs time at start-up or on every check, and grading uses none.
_UNUSED_PLUGINS = """
    assertion cacheprovider capture debugging doctest faulthandler junitxml legacypath
    logging pastebin setuponly setupplan stepwise terminal terminalprogress threadexception
    unraisableexception warnings
"""


def _unset(question: Any) -> Any:
    raise RuntimeError("a check called student or reference while no submission was being graded")


class Session(SuitePlugin, Generic[T]):
    def __init__(self, assignment: Assignment, phases: list[Phase]) -> None:
        self.assignment, self.phases = assignment, phases
        self.solutions = Solutions(assignment) if assignment.solution.is_dir() else None
        self.suites = {phase: Suite(assignment, phase, self.solutions) for phase in phases}
        self.bench = Bench(_unset, _unset)
        self.checks: list[Check] = []
        self._result: list[T] = []
        self._error: BaseException | None = None

    def host(self, work: Callable[[], T]) -> T:
        """Runs `work` inside pytest, once the suites are collected."""
        self._work = work
        folders = [self.assignment.suite(phase) for phase in self.phases]
        arguments = [
            *(str(folder) for folder in folders if folder.is_dir()),
            *(f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS.split()),
            *("-c", os.devnull, "--import-mode=importlib", "--disable-plugin-autoload"),
            f"--rootdir={self.assignment.course}",
            f"--confcutdir={self.assignment.folder}",
        ]
        if not folders[0].is_dir():
            checks_from(self.assignment, self.phases, [])
        with _apart_from_other_runs():
            status = pytest.main(arguments, plugins=[self])
        if self._error:
            raise self._error
        if status == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
        if not self._result:
            raise CourseError(
                f"pytest could not start on {self.assignment.folder}. Run `pytest` there to see why."
            )
        return self._result[0]

    def run(self, checks: list[Check]) -> dict[Check, list[Trial]]:
        self._trials: dict[Check, list[Trial]] = {check: [] for check in checks}
        queue = [(check, item) for check in checks for item in check.items]
        for position, (check, item) in enumerate(queue, 1):
            self._check, self._ran_cases = check, False
            self.bench.forget()
            # With no next item, pytest tears every fixture down, so none outlives a submission.
            following = queue[position][1] if position < len(queue) else None
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            if self._error:
                error, self._error = self._error, None
                raise error
        return self._trials

    def import_beside_suite(self, name: str) -> Any:
        return importlib.import_module(f"assignments.{self.assignment.name}.public.{name}")

    def suite_at(self, path: Path) -> Suite:
        return next(s for p, s in self.suites.items() if self.assignment.suite(p) in path.parents)

    def bench_at(self, path: Path) -> Bench:
        return self.bench

    def bundles(self, cases: list[Case], needs_fixtures: bool) -> list[list[Case]]:
        """pytest's set-up costs more than most cases do, so they share one where they can."""
        return super().bundles(cases, needs_fixtures) if needs_fixtures else [cases]

    def pytest_exception_interact(self, node: Any, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo and not self._error:
            self._error = _broken_suite(node.path, call.excinfo.value)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if not self._error:
            try:
                self.checks = checks_from(self.assignment, self.phases, session.items)
                self._result.append(self._work())
            except BaseException as error:  # pytest would swallow it
                self._error = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        self._ran_cases = True
        parameters = _parameters(pyfuncitem.function)
        given = {name: value for name, value in pyfuncitem.funcargs.items() if name in parameters}
        mark = pyfuncitem.get_closest_marker("bellmark_cases")
        cases, fields = mark.args if mark else ([None], [])
        for case in cases:
            own = {name: case.arguments[name] for name in fields if name in parameters}
            run = functools.partial(pyfuncitem.obj, **given | own)
            trial = conclude(self._check, self.bench, attempt(run), case, run)
            self._trials[self._check].append(trial)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Generator[None, Any, Any]:
        """Sees what pytest ran itself: fixtures, skips, subtests and unittest classes."""
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, UsageError):
            self._error = error
        elif isinstance(error, pytest.FixtureLookupError):
            self._error = CourseError(
                f"{self.assignment.folder / self._check.name} takes `{error.argname}`, which is "
                "neither a fixture nor part of its cases. Correct the name, or its @cases."
            )
        elif error or (call.when == "call" and not self._ran_cases):
            self._trials[self._check].append(conclude(self._check, self.bench, error))
        return report


@functools.cache
def _parameters(test: Callable[..., Any]) -> frozenset[str]:
    return frozenset(inspect.signature(test).parameters)


def _broken_suite(path: Path, error: BaseException) -> BaseException:
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, UsageError):
        return error
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    line = error.lineno if isinstance(error, SyntaxError) else next(reversed(lines), None)
    place = f"{path}, line {line}" if line else path
    return CourseError(f"{place}: {type(error).__name__}: {error}. Mend the suite.")


@contextlib.contextmanager
def _apart_from_other_runs() -> Iterator[None]:
    """Neither the user's pytest settings nor another course's modules may reach a grade."""

    def take_modules() -> dict[str, Any]:
        names = [name for name in sys.modules if name.partition(".")[0] == "assignments"]
        return {name: sys.modules.pop(name) for name in names}

    settings = {
        n: os.environ.pop(n) for n in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS") if n in os.environ
    }
    modules = take_modules()
    try:
        yield
    finally:
        take_modules()
        sys.modules.update(modules)
        os.environ.update(settings)
