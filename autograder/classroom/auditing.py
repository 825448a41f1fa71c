"""The audit of a class: each function with full marks meets further cases. No score changes."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom import kept_files
from autograder.classroom.output_folder import OutputFolder
from autograder.course.layout import Assignment
from autograder.engine.submission.submission import Submission
from autograder.parallel import Progress, run_all
from autograder.reporting.class_results import ClassResults, Standing

Finding = dict[str, str]  # as in Marks.audit
# Of a submission, its functions, whether it is trusted, and secrets. None if the grader failed.
Examine = Callable[[Submission, list[str], bool, list[Path]], list[Finding] | None]
# Draws the cases, and runs the work that it is given. Returns the functions that have none.
Audit = Callable[[Assignment, Callable[[Examine], None], Progress], list[str]]


@dataclass
class ClassAuditor:
    assignment: Assignment
    results: ClassResults
    exports: list[Path]
    output: OutputFolder
    trusted: bool

    def run(self, audit: Audit, progress: Progress, processes: int | None) -> None:
        """A finding is kept with its result, so each result is audited once."""
        waiting = [
            standing
            for standing in self.results.standings
            if self._in_full(standing)
            and not self.output.recall(standing.submission).get("audited")
        ]
        if not waiting:
            return

        def work(examine: Examine) -> None:
            job, missed = functools.partial(self._audit, examine), []
            found = run_all(
                job, waiting, progress, "Auditing", lost=lambda _: None, processes=processes
            )
            for standing, findings in zip(waiting, found, strict=True):
                standing.marks.audit = findings or []
                missed += [standing.label] * (findings is None)
            if missed:
                self.results.warnings.append(
                    f"The audit could not be run for {len(missed)}, such as {missed[0]}. "
                    "Run it again, on their export."
                )

        if left_out := audit(self.assignment, work, progress):
            self.results.warnings.append(
                f"Not audited, as their checks take no drawn cases: {', '.join(left_out)}."
            )

    def _in_full(self, standing: Standing) -> list[str]:
        """A function that was excused another's mistake has full marks, but failed its checks."""
        marks = standing.marks
        return [function for function in marks.points if not marks.outcomes.get(function)]

    def _audit(self, examine: Examine, standing: Standing) -> list[Finding] | None:
        record = self.output.recall(standing.submission)
        copy = self.output.work_file(standing.submission)
        if "rest" not in record or not copy.exists():
            return None
        files = functools.partial(kept_files.copied_files, copy, record["rest"])
        submission = kept_files.read(files, self.assignment).submission
        secrets = [*self.exports, self.output.path]
        findings = examine(submission, self._in_full(standing), self.trusted, secrets)
        if findings is not None:
            marks = record["marks"] | {"audit": findings}
            self.output.keep(standing.submission, record | {"marks": marks, "audited": True})
        return findings
