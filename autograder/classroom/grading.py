"""Grades the submissions of a class, but none whose earlier result still holds."""

import dataclasses
import functools
import hashlib
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

import numpy as np

from autograder.classroom import kept_files
from autograder.classroom.entries import Entry
from autograder.classroom.output_folder import OutputFolder, Record, write_if_changed
from autograder.classroom.remembered_sheets import Grants
from autograder.classroom.standings import standing_of
from autograder.course.layout import MANIFEST, PACKAGE, Assignment
from autograder.engine.diagnosis.lines import point_at_lines
from autograder.engine.grader import Grader
from autograder.engine.report import Failure, Report, total
from autograder.engine.text import printable
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.parallel import Progress, run_all
from autograder.reporting import class_summary
from autograder.reporting.class_page import feedback_page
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
class ClassGrader:
    grader: Grader
    rubric: str  # its digest, taken before the suites were read
    exports: list[Path]
    output: OutputFolder
    grants: Grants
    trusted: bool
    hints: bool = False

    def run(self, entries: list[Entry], progress: Progress, processes: int | None) -> list[Graded]:
        return list(
            run_all(self._grade, entries, progress, "Grading", lost=self._lost, processes=processes)
        )

    @functools.cached_property
    def max_points(self) -> dict[str, float]:
        rows = self._blank_report().by_function()
        functions = [f for f in self.grader.assignment.manifest.functions if f in rows]
        return {function: total(row.max_score for row in rows[function]) for function in functions}

    def _grade(self, entry: Entry) -> Graded:
        before = self.output.recall(entry.name)
        try:
            record = (
                self._from_export(entry, before) if entry.files else self._from_copy(entry, before)
            )
        except UsageError:
            raise  # it would be the same for everyone
        except OSError as error:
            return self._lost(entry, f"This machine failed: {error}.", traceback.format_exc())
        except Exception:
            return self._lost(entry, "", traceback.format_exc())
        return self._conclude(entry, record, reused=record is before)

    def _from_export(self, entry: Entry, before: Record) -> Record:
        assert entry.files
        reading = kept_files.read(entry.files, self.grader.assignment)
        copy = self.output.work_file(entry.name)
        is_same = before.get("key") == self._key(reading) and self._has_hints_wanted(before)
        record = before if is_same else self._record_of(reading)
        if not is_same and before.get("work") != reading.work:
            self._set_aside_version(entry, before, record)
        if not is_same or not copy.exists():
            write_atomically(copy, reading.zipped())
        return record

    def _set_aside_version(self, entry: Entry, before: Record, record: Record) -> None:
        """The student's files have changed in the export, which may have been the only copy."""
        score = before["marks"]["raw_score"] if before else None
        if score is not None and ("work" in before or score != record["marks"]["raw_score"]):
            about = {key: before["facts"][key] for key in ("name", "listed_as", "export")}
            place = self.output.set_aside(entry.name, about | {"work": "", "why": "regraded"})
            entry.remarks.append(f"The last result, with raw score {score:g}, is now in {place}.")

    def _from_copy(self, entry: Entry, before: Record) -> Record:
        """For one that is not in this run's export."""
        copy = self.output.work_file(entry.name)
        is_current = before["key"] and before.get("rubric") == self.rubric
        if is_current and (self._has_hints_wanted(before) or not copy.exists()):
            return before
        if "rest" in before and copy.exists():
            files = functools.partial(kept_files.copied_files, copy, before["rest"])
            reading = kept_files.read(files, self.grader.assignment)
            if not reading.damaged:
                return self._record_of(reading) | {"work": before["work"]}
        again = f"Grade {entry.facts.export or 'its export'} again."
        if before["key"] and "rubric" not in before and self._has_todays_points(before):
            entry.remarks.append("An earlier Bellmark graded this, by the checks of that time.")
        else:
            entry.doubts.append(f"It has not been graded by today's checks. {again}")
        return before

    def _has_hints_wanted(self, record: Record) -> bool:
        return bool(record.get("hints")) or not self.hints

    def _has_todays_points(self, record: Record) -> bool:
        points: dict[str, list[float]] = {}
        for test in record["results"]["tests"]:
            points.setdefault(test["extra_data"]["function"], []).append(test["max_score"])
        return {function: total(own) for function, own in points.items()} == self.max_points

    def _key(self, reading: kept_files.Reading) -> str:
        whole = (self.rubric, reading.submission, reading.work, reading.damaged)
        return hashlib.sha256(repr(whole).encode()).hexdigest()

    def _record_of(self, reading: kept_files.Reading) -> Record:
        secrets = [*self.exports, self.output.path]

        def add_lines(report: Report) -> None:
            if self.hints:
                point_at_lines(self.grader, reading.submission, report, self.trusted, secrets)

        report = self.grader.grade(
            reading.submission, trusted=self.trusted, secrets=secrets, before_hidden=add_lines
        )
        problems = [printable(problem) for problem in reading.submission.problems.values()]
        marks = class_summary.marks_of(report, problems)
        marks.empty, marks.unreadable = reading.empty, reading.damaged
        required = [f for f, names in self.grader.assignment.manifest.files.items() if names]
        marks.nothing_graded = marks.empty or len(problems) >= len(required)
        return _summary(report, marks) | {
            "key": None if report.has_fault else self._key(reading),  # a fault is tried again
            "rubric": self.rubric,
            "hints": self.hints,
            "work": reading.work,
            "rest": reading.rest,
        }

    def _lost(
        self, entry: Entry, cause: str = "The grading process died, twice.", detail: str = ""
    ) -> Graded:
        report = self._blank_report()
        message = "The grader failed on this submission. That is a fault of ours."
        for row in report.rows:
            row.outcome, row.failure = "fault", Failure(message)
        report.rows[0].failure = Failure(message, staff_detail=printable(detail or cause))
        marks = class_summary.marks_of(report, [])
        marks.notes[:0] = [printable(cause)] if cause else []
        before = self.output.recall(entry.name)
        if entry.files:  # the copy may be of other work than the export now holds
            self._set_aside_version(entry, before, _summary(report, marks))
            before = {}
        record = before | _summary(report, marks) | {"key": None}
        return self._conclude(entry, record, reused=False)

    def _blank_report(self) -> Report:
        rows = [check.blank_row() for check in self.grader.session.checks]
        return Report(self.grader.assignment.manifest.title, rows)

    def _conclude(self, entry: Entry, record: Record, reused: bool) -> Graded:
        """Keeps the record, applies the course's rules, and writes the submission's own files."""
        facts = entry.facts.stored()
        if not reused or record["facts"] != facts:
            self.output.keep(entry.name, record | {"facts": facts})
        manifest, grants = self.grader.assignment.manifest, self.grants
        standing = standing_of(
            entry,
            Marks(**record["marks"]),
            manifest.late,
            grants.extensions.get(entry.name, []),
            grants.adjustments.get(entry.name, []),
        )
        document = class_summary.results_with_rules(record["results"], standing)
        write_if_changed(self.output.result_file(entry.name), to_json(document))
        page = feedback_page(manifest.title, self.max_points, standing, record["feedback"])
        write_if_changed(self.output.feedback_file(entry.name), page)
        return Graded(standing, reused)


def _summary(report: Report, marks: Marks) -> Record:
    return {
        "marks": dataclasses.asdict(marks),
        "feedback": class_summary.feedback_of(report),
        "messages": class_summary.messages_of(report),
        "results": results(report),
    }
