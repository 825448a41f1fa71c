"""One run of `grade batch`: from an export to the gradebook and the report."""

import os
import shlex
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from autograder.classroom import gradebook
from autograder.classroom.auditing import Audit, ClassAuditor
from autograder.classroom.dates import read_moment, zone_named
from autograder.classroom.entries import Entry, one_line
from autograder.classroom.exports import read_export
from autograder.classroom.grading import ClassGrader, rubric_digest
from autograder.classroom.output_folder import (
    CANVAS,
    FEEDBACK,
    GRADES,
    REPORT,
    RESULTS,
    OutputFolder,
    Record,
)
from autograder.classroom.remembered_sheets import ADJUST, EXTENSIONS, Grants, Sheet, grants_of
from autograder.classroom.roster import Roster
from autograder.course.layout import MANIFEST, Assignment
from autograder.engine.grader import Grader, with_grader
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.parallel import Progress
from autograder.reporting.class_page import class_page
from autograder.reporting.class_results import ClassResults, counted, figure


@dataclass(frozen=True)
class Batch:
    assignment: Assignment
    export: Path
    output: Path
    due: str | None = None
    extensions: Path | None = None
    timezone: str | None = None
    adjust: Path | None = None
    drop: list[str] = field(default_factory=list)
    jobs: int | None = None
    trusted: bool = False
    hints: bool = False
    audit: Audit | None = None

    def run(
        self, say: Callable[[str], None], progress: Callable[[], AbstractContextManager[Progress]]
    ) -> tuple[ClassResults, dict[Path, str]]:
        """Returns the results, and a few words on each thing that was written."""
        self._require_sound()
        try:
            folder = OutputFolder(self.output)
            found = read_export(self.export, self.output, self.assignment.manifest.files)
            warnings = found.warnings
            paths = {EXTENSIONS: self.extensions, ADJUST: self.adjust}
            sheets = [Sheet.read(o, p, self.timezone, warnings) for o, p in paths.items() if p]
            say(f"Found {counted(len(found.entries), 'submission')} in a {found.kind}.")
            waiting = f"Another run is writing to {self.output}. Waiting for it to end."
            with folder.claimed(self.assignment.name, lambda: say(waiting)):
                entries, grants = self._prepare(found.entries, sheets, folder, warnings)
                if others := sum(not entry.files for entry in entries):
                    say(f"Earlier runs graded another {others:,} into {self.output}. They stay.")
                if manual := self.assignment.manifest.points.manual:
                    say(f"Staff give another {figure(manual)} points, which --adjust can add.")
                for sentence in grants.told:
                    say(sentence)
                results = self._grade(entries, grants, folder, progress)
                results.warnings[:0] = map(one_line, warnings)
                return results, self._write(results, folder)
        except OSError as error:
            raise UsageError(
                f"Cannot use {error.filename or self.output}: {error.strerror or error}. "
                "Mend that, and run this again: it will go on from here."
            ) from error

    def _require_sound(self) -> None:
        assignment = self.assignment
        if assignment.manifest.points.hidden and not assignment.suite("hidden").is_dir():
            raise UsageError("This command is for course staff: it needs the hidden checks.")
        if self.output.resolve() == self.export.resolve():
            raise UsageError(
                "The results would land among the submissions. Give -o another folder."
            )
        if not assignment.manifest.late and (self.due is not None or self.extensions):
            raise UsageError(
                "--due and --extensions serve the late rule, which is off. Set it in "
                f"{assignment.folder / MANIFEST}, as in `late: {{percent_per_day: 10}}`."
            )

    def _prepare(
        self, export: list[Entry], given: list[Sheet], folder: OutputFolder, warnings: list[str]
    ) -> tuple[list[Entry], Grants]:
        """Settles who is in the gradebook, with which due date, extensions and adjustments."""
        zone = zone_named(self.timezone) if self.timezone else None
        due = None if self.due is None else read_moment(self.due, zone, "--due")
        roster = Roster(folder, warnings)
        usual = {entry.facts.due for entry in roster.entries} - {None}
        roster.join(export)
        roster.drop(self.drop)
        roster.question_doubles()
        entries = roster.entries
        usual_due = usual.pop() if len(usual) == 1 else None
        for entry in entries:
            if entry.files:  # the others keep the due date that they have: sections may differ
                entry.facts.due = due or entry.facts.due or usual_due
        earlier = list(map(Sheet.restored, folder.setting("given").get("sheets", [])))
        grants = grants_of(given, earlier, entries, warnings)
        had_rule = grants.extensions or any(e.facts.recorded_due or e.facts.due for e in entries)
        if had_rule and not self.assignment.manifest.late:
            warnings.append("The old scores had a late rule, but it is off now.")
        roster.commit()
        folder.remember("given", {"sheets": grants.sheets})
        return entries, grants

    def _grade(
        self,
        entries: list[Entry],
        grants: Grants,
        folder: OutputFolder,
        progress: Callable[[], AbstractContextManager[Progress]],
    ) -> ClassResults:
        rubric = rubric_digest(self.assignment)
        earlier = {Path(entry.facts.export) for entry in entries if entry.facts.export}
        exports = [self.export, *filter(os.path.exists, earlier)]

        def grade(grader: Grader) -> ClassResults:
            work = ClassGrader(grader, rubric, exports, folder, grants, self.trusted, self.hints)
            with progress() as advance:
                graded = work.run(entries, advance, self.jobs)
            standings, reused = [g.standing for g in graded], sum(g.reused for g in graded)
            title = self.assignment.manifest.title
            return ClassResults(title, work.max_points, standings, [], reused)

        results = with_grader(self.assignment, grade, hidden=True)
        if self.audit:
            auditor = ClassAuditor(self.assignment, results, exports, folder, self.trusted)
            with progress() as advance:
                auditor.run(self.audit, advance, self.jobs)
        manual = self.assignment.manifest.points.manual  # which adjustments may bring in
        most = round(results.max_score + manual, 6)
        if above := [s for s in results.standings if (s.score or 0) > most]:
            whose = "assignment's" if manual else "checks'"
            results.warnings.append(
                f"Above the {whose} {figure(most)} points: "
                f"{counted(len(above), 'score')}, such as that of {above[0].label}."
            )
        return results

    def _write(self, results: ClassResults, folder: OutputFolder) -> dict[Path, str]:
        scores = gradebook.canvas_scores(results)
        sheets = {
            GRADES: gradebook.grades_csv(results),
            CANVAS: gradebook.canvas_csv(results.title, scores) if scores else None,
        }
        for name, content in sheets.items():
            if aside := folder.write_sheet(name, content):
                results.warnings.append(
                    f"{name} had been edited. That version is now {aside.name}."
                )

        def details(submission: str) -> Record:
            copy = folder.work_file(submission)
            return folder.recall(submission) | {"path": self._as_typed(copy) * copy.exists()}

        write_atomically(folder.path / REPORT, class_page(results, details))
        written = {
            REPORT: "open it in a browser",
            GRADES: counted(sum(len(s.students) for s in results.standings), "row"),
            CANVAS: f"{counted(len(scores), 'row')} to import into Canvas",
            RESULTS: "a results.json for each submission",
            FEEDBACK: "a page to hand back for each",
        }
        return {folder.path / n: what for n, what in written.items() if scores or n != CANVAS}

    def _as_typed(self, path: Path) -> str:
        """In full, so that the command works from any folder of the course."""
        text = one_line(str(path.resolve()))
        return f'"{text}"' if os.name == "nt" else shlex.quote(text)
