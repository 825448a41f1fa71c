"""Grades submissions: the public suite, its diagnosis, and only then the hidden suite."""

import math
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

from autograder.course.layout import PHASES, Assignment, Phase
from autograder.engine.collection import Check
from autograder.engine.intake import Submission
from autograder.engine.report import Finding, Report, Row
from autograder.engine.runner import Runner
from autograder.engine.session import Session
from autograder.engine.text import printable
from autograder.engine.trials import Trial, fill_row
from autograder.errors import UsageError
from autograder.sandbox.client import OutOfTime
from autograder.sandbox.policy import Policy, switched_off

T = TypeVar("T")


def with_grader(assignment: Assignment, work: Callable[["Grader"], T], *, hidden: bool) -> T:
    """Collects the suites, and gives `work` a grader that can be used any number of times."""
    if hidden and assignment.manifest.points.hidden and not assignment.suite("hidden").is_dir():
        raise UsageError(
            "The hidden checks are not here: only the course staff have them. Leave out --hidden."
        )
    session: Session[T] = Session(assignment, list(PHASES) if hidden else ["public"])
    return session.host(lambda: work(Grader(session)))


class Grader:
    def __init__(self, session: Session[Any]) -> None:
        self.session, self.assignment = session, session.assignment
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
    ) -> Report:
        """Grades the functions in `only`, or all.

        An untrusted submission is refused where it cannot be confined. `secrets` are further
        paths that it must not read. `deadline` is on the clock of `time.monotonic`, and
        `cancelled` ends the run as the deadline does.
        """
        manifest = self.assignment.manifest
        runner = self.runner_for(submission, trusted, secrets, deadline, cancelled)
        rows = {c: c.blank_row() for c in self.session.checks if not only or c.function in only}
        report = Report(manifest.title, list(rows.values()))
        report.ungraded_points = 0 if "hidden" in self.session.phases else manifest.points.hidden
        report.assignment_flag = self.assignment_flag
        report.files = {
            function: printable(submission.paths.get(file, file))
            for file, functions in manifest.files.items()
            for function in functions
        }
        findings: dict[str, Finding] = {}
        try:
            for phase in self.session.phases:
                trials: dict[str, list[Trial]] = {}
                runner.start_suite()
                with self.session.bench.using(runner.ask, self.session.suites[phase].reference):
                    for failed in self._run_functions(phase, runner, rows, trials):
                        if phase == "public":
                            report.notes = [*map(printable, submission.notes), *runner.notes][:20]
                        report.guards, report.slowest_call = runner.guards, runner.slowest_call
                        if progress:
                            progress(report)
                        if failed and stop_early:
                            return report
                    if diagnose:
                        findings = self._diagnose(phase, runner, rows, trials, findings)
        except OutOfTime:
            pass  # the remaining rows say that they were not run
        finally:
            runner.close()
        return report

    def runner_for(
        self,
        submission: Submission,
        trusted: bool,
        secrets: Iterable[Path] = (),
        deadline: float = math.inf,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> Runner:
        """A confined way to call the submission's functions. Close it after use."""
        paths = tuple(str(path.resolve()) for path in [*self.secrets, *secrets])
        policy = Policy(self.assignment.manifest.limits.memory_mb, paths, switched_off())
        return Runner(self.assignment, submission, policy, deadline, trusted, cancelled)

    def _run_functions(
        self, phase: Phase, runner: Runner, rows: dict[Check, Row], trials: dict[str, list[Trial]]
    ) -> Iterable[bool]:
        """Fills in `rows` and `trials` a function at a time, and yields whether each failed."""
        harmed = False
        for function in self.assignment.manifest.functions:
            if not (checks := [c for c in rows if (c.phase, c.function) == (phase, function)]):
                continue
            if time.monotonic() > runner.deadline or runner.cancelled():
                raise OutOfTime
            runner.start_function(after_failure=harmed)
            results = self.session.run(checks)
            trials[function] = [trial for check in checks for trial in results[check]]
            for check in checks:
                fill_row(rows[check], check, results[check])
            outcomes = {trial.outcome for trial in trials[function]}
            harmed = bool(outcomes - {"passed", "todo", "missing"})
            yield outcomes != {"passed"}

    def _diagnose(
        self,
        phase: Phase,
        runner: Runner,
        rows: dict[Check, Row],
        trials: dict[str, list[Trial]],
        public: dict[str, Finding],
    ) -> dict[str, Finding]:
        failing = {c: row for c, row in rows.items() if c.phase == phase and not row.passed}
        if not failing:
            return {}
        from autograder.engine.diagnosis import Diagnosis  # a passing run never loads it

        diagnosis = Diagnosis(self.session, self.session.suites[phase], runner, trials, public)
        for check, row in failing.items():
            if not diagnosis.fails(row.function):
                continue
            finding = diagnosis.finding(row.function)
            if not check.mark("hide_errors"):
                row.finding = finding
            if phase == "hidden" and finding.inherited and self.assignment.manifest.charge_once:
                row.outcome, row.score = "excused", row.max_score
        return diagnosis.findings
