"""A ported suite's checks, and their rows for one submission."""

import dataclasses
import inspect
import unittest
from collections.abc import Callable
from typing import Any, TypeVar

from autograder.course.layout import Phase
from autograder.engine.calls.result import Stopped
from autograder.engine.ported.plan import Plan, Test, plan_in, suite_files
from autograder.engine.ported.running import Ending, Run
from autograder.engine.ported.student import PortedContext, PortedStudent
from autograder.engine.report import Finding, Row
from autograder.engine.scoring import Trial, conclude, fill_row
from autograder.engine.suite.check import Check, require_points
from autograder.engine.suite.session import Session, require_asserts
from autograder.engine.text import printable
from autograder.files import digest

T = TypeVar("T")
_NO_PROBE = Stopped("skipped", "A call for feedback could change what later tests find.")


def _not_imported() -> None:
    """Stands for a test's method, which exists only while the suite runs."""


@dataclasses.dataclass(eq=False)
class PortedCheck(Check):
    planned: Any = None

    @classmethod
    def of(cls, test: Test) -> "PortedCheck":
        phase: Phase = "public" if test.visibility == "visible" else "hidden"
        details = (test.function, phase, test.weight, test.visibility, test.number)
        return cls(test.name, _not_imported, *details, planned=test)

    def blank_row(self) -> Row:
        row, title = super().blank_row(), self.planned.title
        row.own_name, row.tags = title, list(self.planned.tags)
        method = self.name.rpartition("::")[2]
        words = method.removeprefix("test").replace("_", " ").strip() or method
        row.title = words if title.startswith(f"{method} (") else title.removesuffix(".")
        return row


class PortedSession(Session[T]):
    def host(self, work: Callable[[], T]) -> T:
        require_asserts()
        self.plans: dict[Phase, Plan] = {}
        self.files: dict[Phase, dict[str, bytes]] = {}
        for phase in self.phases:
            if phase == "public" or self.assignment.suite(phase).is_dir():
                plan = self.plans[phase] = plan_in(self.suites[phase].record)
                self.files[phase] = suite_files(self.assignment, phase, plan)
                checks = [c for c in map(PortedCheck.of, plan.tests) if c.phase == phase]
                require_points(self.assignment, phase, [*checks])
                if not self.assignment.has_secrets:
                    plan.tests = [test for test in plan.tests if test.path not in plan.withheld]
                self.checks += [check for check in checks if check.planned in plan.tests]
        return work()


class PortedRun:
    """One submission in one phase. The hidden one runs the visible tests too, for their state."""

    def __init__(
        self,
        session: PortedSession[Any],
        phase: Phase,
        student: PortedStudent,
        rows: dict[Check, Row],
        is_over: Callable[[], bool],  # which the worker looks at in every call
    ) -> None:
        self._session, self._phase, self._student = session, phase, student
        self._rows = {
            check.planned.id: (check, row)
            for check, row in rows.items()
            if isinstance(check, PortedCheck) and check.phase == phase
        }
        self._trials: dict[str, Trial] | None = None
        student.start_suite()

    def trials_of(self, function: str) -> list[Trial]:
        if self._trials is None:
            self._trials = {}
            self._run()
        return [trial for trial in self._trials.values() if trial.check.function == function]

    def _run(self) -> None:
        session, phase, student = self._session, self._phase, self._student
        submission = student.loader.submission
        # Repeatable, but no submission can know its random inputs beforehand.
        code = b"".join(submission.files.get(path, b"") for path in submission.paths.values())
        seed = f"{session.suites[phase].record.about('seed')} {digest(code)}"
        run = Run(
            session.assignment, session.files[phase], session.plans[phase], student, self._fill
        )
        run.run(seed, self._rows, student.fatal)
        absent = AssertionError("The suite did not make this test for this submission.")
        for id in self._rows.keys() - (self._trials or {}).keys():
            self._fill(id, Ending(PortedContext(student), absent))

    def _fill(self, id: str, ending: Ending) -> None:
        if id in self._rows and self._trials is not None:
            check, row = self._rows[id]
            self._trials[id] = judge(check, ending, row, str(self._student.around.stage.root))

    def diagnose(self, public: dict[str, Finding]) -> dict[str, Finding]:
        """Mistakes are told by the reference's answers, for which a ported test never asks."""
        return {}


def judge(check: Check, ending: Ending, row: Row, root: str) -> Trial:
    """Fills the row. As in unittest, any error in a test is the submission's failure."""
    context, error = ending.context, ending.error
    if ending.case:
        check = dataclasses.replace(check, test=method_of(ending.case))
    is_worded = isinstance(error, AssertionError | unittest.SkipTest)
    if error and not context.failure(error) and not (is_worded and str(error)):
        kind = "" if type(error).__name__ == "Refused" else f"{type(error).__name__}: "
        error = AssertionError(f"{kind}{error}".removesuffix(": "))
    context.restore_calls()
    trial = conclude(check, context, error)
    fill_row(row, check, [trial], lambda _: _NO_PROBE)
    if (failure := row.failure) and not check.mark("hide_errors"):
        failure.needs_replay = False  # a ported test has no case that could be run alone
        failure.message = failure.message.replace(f"{root}/", "")
        failure.prints = printable(ending.output.replace(f"{root}/", "")[:2000]) or failure.prints
    return trial


def method_of(case: unittest.TestCase) -> Any:
    method = getattr(case, case.id().rpartition(".")[2], _not_imported)
    return method.__func__ if inspect.ismethod(method) else method
