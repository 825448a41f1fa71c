"""Runs a ported suite on one submission, as unittest would: imports it anew, and then in order."""

import contextlib
import importlib
import multiprocessing.process
import posixpath
import re
import tempfile
import time
import unittest
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.course.layout import Assignment
from autograder.course.provided import provided_files
from autograder.engine.calls.cpu_limit import TooSlow, cpu_limit
from autograder.engine.calls.proxies import STUDENT
from autograder.engine.calls.result import Stopped
from autograder.engine.ported.guard import Guard
from autograder.engine.ported.modules import Modules
from autograder.engine.ported.plan import Plan
from autograder.engine.ported.stage import Stage
from autograder.engine.ported.student import PortedContext, PortedStudent
from autograder.engine.ported.surroundings import Surroundings
from autograder.sandbox.call import Call
from autograder.sandbox.client import OutOfTime, WorkerFault
from autograder.sandbox.mirror import patched

_LIMITS_PER_TEST = 10  # of the grader's own CPU time, which a strange answer may take up
_clock = time.monotonic  # which a test may patch
_SUBMITTED = "gradescope_utils.autograder_utils.files"


@dataclass
class Ending:
    """Of a test, or of the import or fixture that kept it from running."""

    context: PortedContext
    error: BaseException | None = None
    output: str = ""
    seconds: float = 0.0
    case: Any = None  # the TestCase, if it ran
    timer: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)


class Run(unittest.TestResult):
    """With no `plan`, the submission is the solution, and it is learned what the tests do."""

    def __init__(
        self,
        assignment: Assignment,
        files: dict[str, bytes],
        plan: Plan | None,
        student: PortedStudent,
        ended: Callable[[str, Ending], None],
    ) -> None:
        """`ended` is told of each test once, by its id. A module that fails goes by its path."""
        super().__init__()
        assert assignment.manifest.ported
        self._assignment, self._files, self._plan = assignment, files, plan
        self._student, self._ended = student, ended
        self._folder = assignment.manifest.ported.tests
        self._tests = {test.id: test for test in plan.tests} if plan else {}
        self.names = plan.names if plan else {}
        self.fixtures: list[PortedContext] = []
        self.modules: dict[str, str] = {}  # the path of each test's module
        self._done: set[str] = set()
        self._broken: set[str] = set()  # modules, by their paths
        self._now: Ending | None = None

    def run(self, seed: str, wanted: Collection[str] = (), fatal: set[str] | None = None) -> None:
        """Up to the last test that is `wanted`, or all. `fatal` are known to end the worker."""
        order = list(self._tests)
        last = max((n for n, id in enumerate(order) if id in wanted), default=-1)
        self._wanted = set(order[: last + 1] if self._plan else wanted)
        self._fatal = set() if fatal is None else fatal
        self._done = self._fatal - set(wanted)
        provided = provided_files(self._assignment)
        student, sendable = self._student, self._plan.sent if self._plan else None
        student.provided = [n[:-3].replace("/", ".") for n in provided if n.endswith(".py")]
        is_over = False
        while not is_over:  # once, and again after each end of the worker
            student.close()
            student.is_lost = student.is_reloaded = self.shouldStop = False
            with tempfile.TemporaryDirectory(
                prefix="bellmark-", ignore_cleanup_errors=True
            ) as root:
                submission = student.loader.submission
                self.stage = Stage(
                    Path(root).resolve(), self._files, self._folder, submission, provided, sendable
                )
                with self._set_up(seed):
                    self._run_the_rest()
            is_over = not student.is_lost or bool(self._plan and self._done >= self._wanted)

    @contextlib.contextmanager
    def _set_up(self, seed: str) -> Iterator[None]:
        stage, student = self.stage, self._student
        guard = self._guard = Guard(stage, student.manifest.files)
        around = student.around = Surroundings(stage)
        modules = Modules(stage, guard, student, self.names, learns=not self._plan)
        replaced: list[tuple[Any, str, Any]] = [
            (importlib.import_module(_SUBMITTED), "check_submitted_files", stage.missing),
            (importlib.import_module(_SUBMITTED), "SUBMISSION_BASE", str(stage.root)),
            (multiprocessing.process.BaseProcess, "start", guard.refuse_process),
        ]
        if b"doctest" in stage.text:
            replaced.append(
                (importlib.import_module("doctest").DocTestFinder, "find", guard.refuse_doctest)
            )
        unittest.TestCase.student = STUDENT  # type: ignore[attr-defined]
        try:
            with patched(replaced), modules.installed(), guard.on_duty(), around.entered(seed):
                try:
                    yield
                finally:
                    self._end()
        finally:
            del unittest.TestCase.student  # type: ignore[attr-defined]

    def _run_the_rest(self) -> None:
        cases: list[Any] = []
        for path, name in self._test_modules():
            self._begin()
            try:
                found = list(_cases_in(unittest.defaultTestLoader.loadTestsFromModule(
                    importlib.import_module(name)
                )))  # fmt: skip
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self._fail(error)
                found = []
            cases += found
            self.modules |= {case.id(): path for case in found}
            ending = self._end()
            if self._student.is_reloaded:
                return
            if ending.error or self._student.is_lost:
                self._broken.add(path)
                ids = [test.id for test in self._tests.values() if test.path == path]
                self._report(ids if self._plan else [path], ending)
            if self._student.is_lost:
                return
        cases = [case for case in cases if not self._wanted or case.id() in self._wanted]
        waiting = [case for case in cases if case.id() not in self._done]
        # After an end of the worker, a class's earlier tests run again for the state they leave.
        begun = {type(case) for case in waiting}
        spent = self._fatal & self._done
        self._cases = [case for case in cases if type(case) in begun and case.id() not in spent]
        self._begin()
        self._previousTestClass = None
        unittest.TestSuite(self._cases).run(self)

    def _test_modules(self) -> list[tuple[str, str]]:
        """As `discover` finds them: the path and the name of each."""
        start = "" if self._folder == "." else f"{self._folder}/"
        # Such a suite is run from the folder above.
        is_package = bool(re.search(rb"(?m)^\s*from \.", self.stage.text))
        found = []
        for path in sorted(self._files, key=lambda path: path.split("/")):
            parts = path.removeprefix(start).split("/")
            inits = (f"{start}{'/'.join(parts[:n])}/__init__.py" for n in range(1, len(parts)))
            is_test = re.fullmatch(r"test\w*\.py", posixpath.basename(path))
            if is_test and path.startswith(start) and all(map(self._files.__contains__, inits)):
                name = path if is_package else "/".join(parts)
                found.append((path, name.removesuffix(".py").replace("/", ".")))
        return [pair for pair in found if pair[0] not in self._broken]

    def _begin(self, id: str = "") -> None:
        """Of a test, or else of what lies between two."""
        self._end()
        student, test = self._student, self._tests.get(id)
        operators = self._plan.operators.get(id, ()) if self._plan else None
        student.start_test(test.function if test else "", operators)
        student.around.output.truncate(student.around.output.seek(0))
        self._guard.refusal = None
        now = self._now = Ending(PortedContext(student), seconds=_clock())
        self.fixtures += [now.context] * (not id and not self._plan)
        now.timer.enter_context(now.context)
        if self._plan:
            seconds = _LIMITS_PER_TEST * max(student.limits.cpu_seconds, 1)
            now.timer.enter_context(cpu_limit(seconds))

    def _end(self) -> Ending:
        ending, self._now = self._now, None
        if ending is None:
            return Ending(PortedContext(self._student))
        with PortedContext.one_at_a_time:  # a thread's call is charged to the test that began it
            ending.timer.close()
        for error in (ending.context.fatal, ending.error):
            # With no plan yet, a test that is not supported is named among the failures.
            if isinstance(error, OutOfTime | WorkerFault) or (
                self._plan and error and error is ending.context.fatal
            ):
                raise error
        ending.error = self._guard.refusal or ending.context.fatal or ending.error
        ending.seconds = _clock() - ending.seconds
        ending.output = self._student.around.output.getvalue()
        if isinstance(ending.error, TooSlow):
            stop = Stopped("timeout", "The test took too long over its answers.")
            ending.context.calls.append((Call(":"), stop))
        return ending

    def _report(self, ids: list[str], ending: Ending) -> None:
        for id in (id for id in ids if id not in self._done):
            self._done.add(id)
            around = self._student.around
            with around.swapped(around.look()):
                self._ended(id, ending)

    def _fail(self, error: BaseException | None) -> None:
        if self._now and not self._now.error:
            self._now.error = error

    def startTest(self, test: Any) -> None:
        self._begin(test.id())

    def stopTest(self, test: Any) -> None:
        ending = self._end()
        ending.case = test
        self._begin()
        if not self._student.is_reloaded:
            self._fatal.update([test.id()] * self._student.is_lost)
            self._report([test.id()], ending)
        self.shouldStop = self._student.is_lost

    def addError(self, test: Any, error: Any) -> None:
        self._fail(error[1])
        if isinstance(test, unittest.TestCase):
            return
        fixture, _, owner = test.id().removesuffix(")").partition(" (")
        ending = self._end()
        self._begin()
        if fixture.startswith("setUp") and not self._student.is_reloaded:
            ids = [case.id() for case in self._cases if case.id().startswith(f"{owner}.")]
            self._fatal.update(ids * self._student.is_lost)
            self._report(ids, ending)
        self.shouldStop = self._student.is_lost

    def addFailure(self, test: Any, error: Any) -> None:
        self.addError(test, error)

    def addSubTest(self, test: Any, subtest: Any, error: Any) -> None:
        self._fail(error and error[1])

    def addSkip(self, test: Any, reason: str) -> None:
        self.addError(test, (None, unittest.SkipTest(reason)))

    def addExpectedFailure(self, test: Any, error: Any) -> None:
        self.addSkip(test, "it is expected to fail")

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.addSkip(test, "it is expected to fail")


def _cases_in(suite: Any) -> Iterator[Any]:
    for each in suite:
        yield from _cases_in(each) if isinstance(each, unittest.TestSuite) else [each]
