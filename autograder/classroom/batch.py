"""Grades every submission of an export, but none whose earlier result still holds."""

import dataclasses
import hashlib
import sys
import traceback
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from autograder.classroom.entries import Entry
from autograder.classroom.output_folder import OutputFolder
from autograder.classroom.standings import Deadlines, standing_of
from autograder.course.layout import MANIFEST, PACKAGE, Assignment
from autograder.engine.grader import Grader
from autograder.engine.report import Failure, Report, total
from autograder.engine.submission.submission import Submission
from autograder.engine.text import printable
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.parallel import Progress, run_all
from autograder.reporting import class_summary
from autograder.reporting.class_results import Marks, Standing
from autograder.reporting.results import results, to_json


class Graded(NamedTuple):
    standing: Standing
    reused: bool


def rubric_digest(assignment: Assignment) -> str:
    """Of all that can change a raw score or its feedback, apart from the submission."""
    # The course's rules are applied anew on every run, so a change to them regrades nothing.
    manifest = dataclasses.replace(assignment.manifest, late=None, rate_limit=None)
    whole = hashlib.sha256(repr((manifest, sys.version, np.__version__)).encode())
    for folder, pattern in [
        (assignment.folder, "*"),
        (assignment.solution, "*"),
        (PACKAGE, "*.py"),
    ]:
        for path in sorted(folder.rglob(pattern)):
            name = path.relative_to(folder)
            incidental = any(part.startswith((".", "__pycache__")) for part in name.parts)
            if path.is_file() and not incidental and str(name) not in (MANIFEST, "README.md"):
                content = path.read_bytes()
                whole.update(repr((name.parts, len(content))).encode() + content)
    return whole.hexdigest()


@dataclasses.dataclass
class Batch:
    grader: Grader
    rubric: str  # its digest, taken before the suites were read
    export: Path
    output: OutputFolder
    deadlines: Deadlines
    trusted: bool

    def run(self, entries: list[Entry], progress: Progress, processes: int | None) -> list[Graded]:
        return list(
            run_all(self._grade, entries, progress, "Grading", lost=self._lost, processes=processes)
        )

    def max_points(self) -> dict[str, float]:
        rows = self._blank_report().by_function()
        functions = [f for f in self.grader.assignment.manifest.functions if f in rows]
        return {function: total(row.max_score for row in rows[function]) for function in functions}

    def _grade(self, entry: Entry) -> Graded:
        try:
            submission = entry.read(self.grader.assignment)
            key = hashlib.sha256(repr((self.rubric, submission)).encode()).hexdigest()
            if (record := self.output.recall(entry.name)).get("key") == key:
                return Graded(self._conclude(entry, record), reused=True)
            secrets = [self.export, self.output.path]
            report = self.grader.grade(submission, trusted=self.trusted, secrets=secrets)
            return self._keep(entry, submission, report, key)
        except UsageError:
            raise  # it would be the same for everyone
        except Exception:
            return self._lost(entry, traceback.format_exc())

    def _lost(self, entry: Entry, detail: str = "The grading process died, twice.") -> Graded:
        report = self._blank_report()
        message = "The grader failed on this submission. That is a fault of ours."
        for row in report.rows:
            row.outcome, row.failure = "fault", Failure(message)
        report.rows[0].failure = Failure(message, staff_detail=printable(detail))
        return self._keep(entry, Submission(), report, "")

    def _blank_report(self) -> Report:
        rows = [check.blank_row() for check in self.grader.session.checks]
        return Report(self.grader.assignment.manifest.title, rows)

    def _keep(self, entry: Entry, submission: Submission, report: Report, key: str) -> Graded:
        problems = [printable(problem) for problem in submission.problems.values()]
        record = {
            "key": None if report.has_fault else key,  # after a fault, the next run tries again
            "marks": dataclasses.asdict(class_summary.marks_of(report, problems)),
            "feedback": class_summary.feedback_of(report),
            "messages": class_summary.messages_of(report),
            "results": results(report),
        }
        self.output.keep(entry.name, record)
        return Graded(self._conclude(entry, record), reused=False)

    def _conclude(self, entry: Entry, record: dict[str, Any]) -> Standing:
        ruling = self.deadlines.ruling(entry)
        standing = standing_of(entry, Marks(**record["marks"]), ruling)
        document = record["results"]
        if standing.score is not None and standing.score != standing.marks.raw_score:
            document["extra_data"]["raw_score"] = standing.marks.raw_score
            document["score"] = standing.score
            document["output"] += f"\n\n{standing.notes[0]}"
        path, text = self.output.result_file(entry.name), to_json(document).encode()
        if not path.is_file() or path.read_bytes() != text:
            write_atomically(path, text)
        return standing
