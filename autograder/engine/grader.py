"""Grades submissions: the public suite, its diagnosis, and only then the hidden suite."""

import functools
import math
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from autograder.course.layout import PHASES, Assignment, Phase
from autograder.engine.calls.budgets import budget_seconds
from autograder.engine.calls.loading import Loader
from autograder.engine.calls.student import Student
from autograder.engine.report import Failure, Finding, Report, Row, total
from autograder.engine.scoring import FAULT, Trial, fill_row
from autograder.engine.submission.submission import Submission
from autograder.engine.submission.supplied import supplied
from autograder.engine.suite.check import Check
from autograder.engine.suite.session import Session, Until
from autograder.engine.text import printable
from autograder.errors import UsageError
from autograder.sandbox import launch
from autograder.sandbox.cells import TRANSFORMER
from autograder.sandbox.client import OutOfTime, Worker, WorkerFault
from autograder.sandbox.policy import Policy, switched_off

T = TypeVar("T")


def with_grader(assignment: Assignment, work: Callable[["Grader"], T], *, hidden: bool) -> T:
    """Collects the suites, and gives `work` a grader that can be used any number of times."""
    if hidden and assignment.manifest.points.hidden and not assignment.has_secrets:
        raise UsageError(
            "The hidden checks are not here: only the course staff have them. Leave out --hidden."
        )
    launch.warm_up(_preloaded(assignment))  # on one core, while the suites load on another
    phases = list(PHASES) if hidden else ["public"]
    session: Session[T] = _runners(assignment).session(assignment, phases)
    with np.errstate(all="ignore"):  # an answer may overflow any sum that it is judged by
        return session.host(lambda: work(Grader(session)))


class _Runners(NamedTuple):
    """The classes that find an assignment's checks, run them, and answer their calls."""

    session: Callable[..., Session[Any]]
    suite_run: Callable[..., Any]
    student: type[Student]


def _runners(assignment: Assignment) -> _Runners:
    if not assignment.manifest.ported:
        return _Runners(Session, _SuiteRun, Student)
    from autograder.engine.ported.session import PortedRun, PortedSession
    from autograder.engine.ported.student import PortedStudent

    return _Runners(PortedSession, PortedRun, PortedStudent)


def _preloaded(assignment: Assignment) -> tuple[str, ...]:
    """Every worker has numpy. torch imports more at the first optimiser, and takes seconds."""
    packages = [name for name in assignment.manifest.packages if name != "numpy"]
    return (*packages, *["torch._dynamo"] * ("torch" in packages))


class Grader:
    def __init__(self, session: Session[Any]) -> None:
        self.session, self.assignment = session, session.assignment
        self._runners = _runners(self.assignment)
        self.assignment_flag = self.assignment.command("").removeprefix("grade ")
        self.secrets = [self.assignment.course, *self.assignment.secrets()]

    def grade(
        self,
        submission: Submission,
        *,
        only: Collection[str] = (),
        trusted: bool = False,
        secrets: Iterable[Path] = (),
        diagnose: bool = True,
        stop_early: bool = False,
        deadline: float = math.inf,
        cancelled: Callable[[], bool] = lambda: False,
        progress: Callable[[Report], None] | None = None,
        before_hidden: Callable[[Report], None] = lambda _: None,
    ) -> Report:
        """Grades the functions in `only`, or all.

        An untrusted submission is refused where it cannot be confined. `secrets` are further
        paths that it must not read. `deadline` is on the clock of `time.monotonic`, and
        `cancelled` ends the run as the deadline does.
        """
        manifest = self.assignment.manifest
        student = self.student_for(submission, trusted, secrets, deadline, cancelled)
        loader = student.loader
        rows = {c: c.blank_row() for c in self.session.checks if not only or c.function in only}
        report = Report(manifest.title, list(rows.values()))
        at_hand = (-check.weight for check in self.session.checks)
        report.ungraded_points = total([manifest.points.automatic, *at_hand])
        report.assignment_flag, report.manual_points = self.assignment_flag, manifest.points.manual
        report.files = {
            function: printable(submission.paths.get(file, file))
            for file, functions in manifest.files.items()
            for function in functions
        }
        findings: dict[str, Finding] = {}

        def is_over() -> bool:
            return time.monotonic() > deadline or cancelled()

        try:
            for phase in self.session.phases:
                if phase == "hidden":
                    before_hidden(report)
                run = self._runners.suite_run(self.session, phase, student, rows, is_over)
                for function in dict.fromkeys(c.function for c in rows if c.phase == phase):
                    trials = run.trials_of(function)
                    if phase == "public":
                        notes = [*map(printable, loader.submission.notes), *loader.notes]
                        report.notes = notes[:20]
                    report.guards, report.slowest_call = loader.guards, student.slowest_call
                    if progress:
                        progress(report)
                    if stop_early and any(trial.outcome != "passed" for trial in trials):
                        return report
                if diagnose:
                    findings = run.diagnose(findings)
        except OutOfTime:
            pass  # the remaining rows say that they were not run
        except WorkerFault as fault:
            unfinished = [row for row in report.rows if row.outcome == "not-run"]
            for row in unfinished or [row for row in report.rows if not row.passed]:
                row.outcome, row.failure = "fault", Failure(FAULT, staff_detail=str(fault))
        finally:
            student.close()
        return report

    def student_for(
        self,
        submission: Submission,
        trusted: bool,
        secrets: Iterable[Path] = (),
        deadline: float = math.inf,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> Student:
        """A confined way to call the submission's functions. Close it after use."""
        manifest, submission = self.assignment.manifest, supplied(submission, self.assignment)
        paths = tuple(str(path.resolve()) for path in [*self.secrets, *secrets])
        preloaded = _preloaded(self.assignment) + (TRANSFORMER,) * bool(submission.notebooks)
        policy = Policy(manifest.limits.memory_mb, paths, switched_off(), preloaded)
        start = functools.partial(Worker, policy, deadline, cancelled, submission.files)
        fetched = {} if manifest.ported else self.session.suites["public"].fetched
        return self._runners.student(Loader(manifest, submission, start, trusted), fetched)


def _may_be_anothers_doing(trial: Trial) -> bool:
    return trial.outcome in ("wrong", "error", "crashed", "skipped", "fault")


class _SuiteRun:
    """One submission in one suite. A function's checks run when its trials are first wanted."""

    def __init__(
        self,
        session: Session[Any],
        phase: Phase,
        student: Student,
        rows: dict[Check, Row],
        is_over: Callable[[], bool],
    ) -> None:
        self.session, self.suite, self.student = session, session.suites[phase], student
        self.rows = {check: row for check, row in rows.items() if check.phase == phase}
        self.checks = [check for check in session.checks if check.phase == phase]
        self.trials: dict[str, list[Trial]] = {}
        self.is_over = is_over
        student.start_suite()

    def trials_of(self, function: str) -> list[Trial]:
        """Functions share a worker while they pass. One that fails there gets one of its own."""
        if function not in self.trials:
            if self.is_over():
                raise OutOfTime
            checks = [check for check in self.checks if check.function == function]
            found = None
            if self.student.start_function(function):
                found = self._run(checks, give_up=_may_be_anothers_doing)
            if found is None:
                self.student.start_function(function, alone=True)
                found = self._run(checks) or {}
            trials = self.trials[function] = [t for some in found.values() for t in some]
            for check in filter(self.rows.__contains__, found):
                fill_row(self.rows[check], check, found[check], self.student.probe)
            self.student.is_spoilt |= any(map(_may_be_anothers_doing, trials))
        return self.trials[function]

    def _run(
        self, checks: list[Check], give_up: Until = lambda _: False
    ) -> dict[Check, list[Trial]] | None:
        found = {}
        for check in checks:
            self.student.start_check(*self._terms_of(check))
            found[check] = self.session.run(check, self.student, self.suite.reference, give_up)
            if any(map(give_up, found[check])):
                return None
        return found

    def _terms_of(self, check: Check) -> tuple[float | None, Collection[str] | None, bool]:
        """What the record says of it, for `Student.start_check`."""
        record, times = self.suite.record, check.mark("time_budget")
        facts = record.facts_of(check.name)
        if times and "paces" not in facts:
            raise record.error(f"lacks the reference's time for {check.name}")
        operators = facts.get("operators", ()) if record.path.exists() else None
        return budget_seconds(times, facts) if times else None, operators, "few_calls" in facts

    def diagnose(self, public: dict[str, Finding]) -> dict[str, Finding]:
        failing = {check: row for check, row in self.rows.items() if not row.passed}
        if not failing:
            return {}
        from autograder.engine.diagnosis.diagnosis import Diagnosis  # a passing run never loads it

        all_graded = len(self.rows) == len(self.checks)
        diagnosis = Diagnosis(
            self.session, self.suite, self.student, self.trials_of, public, all_graded
        )
        charges_once = self.suite.phase == "hidden" and self.session.assignment.manifest.charge_once
        for check, row in failing.items():
            finding = diagnosis.finding(row.function)
            if not check.mark("hide_errors"):
                row.finding = finding
            answered = all(trial.outcome != "timeout" for trial in self.trials[row.function])
            if charges_once and finding.inherited and answered:
                row.outcome, row.score = "excused", row.max_score
        return diagnosis.findings
