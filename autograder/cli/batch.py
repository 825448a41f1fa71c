"""`grade batch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console
from autograder.cli.options import AssignmentName, Trust
from autograder.errors import UsageError

if TYPE_CHECKING:
    from autograder.classroom.batch import Graded
    from autograder.classroom.exports import Export
    from autograder.classroom.output_folder import OutputFolder
    from autograder.classroom.standings import Deadlines
    from autograder.course.layout import Assignment
    from autograder.engine.grader import Grader
    from autograder.reporting.class_results import ClassResults

_MAX_WARNINGS = 10


def batch(
    export: Annotated[
        Path,
        typer.Argument(
            metavar="EXPORT",
            help="A Gradescope export, a Canvas download, or a folder with a folder or zip for "
            "each student. Zipped or unpacked.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where the results go.")
    ],
    due: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="For the late rule, as in '2025-05-20 23:59 -07:00'."),
    ] = None,
    extensions: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Columns: email or sid, and due or days."),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="Of times with no offset, as in America/Los_Angeles."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", min=1, help="At once. Default: one a core."),
    ] = None,
    trust: Trust = False,
    name: AssignmentName = None,
) -> None:
    """Grade a whole class, into a gradebook and a report. Run it again to go on or to regrade."""
    from autograder.course.layout import load_assignment

    assignment = load_assignment(name)
    if assignment.manifest.points.hidden and not assignment.suite("hidden").is_dir():
        raise UsageError("This command is for course staff: it needs the hidden checks.")
    if output.resolve() == export.resolve():
        raise UsageError("The results would land among the submissions. Give -o another folder.")

    from autograder.classroom.batch import Batch, rubric_digest
    from autograder.classroom.exports import read_export
    from autograder.classroom.output_folder import OutputFolder
    from autograder.engine.grader import with_grader
    from autograder.reporting.class_results import ClassResults

    folder = OutputFolder(output)
    found = read_export(export, output, assignment.manifest.files)
    deadlines = _deadlines(assignment, found, due, extensions, timezone)
    folder.claim(assignment.name)
    rubric = rubric_digest(assignment)
    console.say(f"Found {_counted(len(found.entries), 'submission')} in a {found.kind}.")

    def grade(grader: "Grader") -> tuple[list["Graded"], dict[str, float]]:
        work = Batch(grader, rubric, export, folder, deadlines, trust)
        with console.progress_bar() as progress:
            return work.run(found.entries, progress, jobs), work.max_points()

    try:
        graded, max_points = with_grader(assignment, grade, hidden=True)
    except KeyboardInterrupt:
        console.say("\nStopped. The same command will go on from here.")
        raise
    standings = [each.standing for each in graded]
    results = ClassResults(assignment.manifest.title, max_points, standings, found.warnings)
    written = _write(results, folder)
    _summarise(results, sum(each.reused for each in graded))
    console.show([("", ""), *((line, "") for line in written)])
    if failed := [s.submission for s in standings if s.marks.raw_score is None]:
        console.complain(
            f"The grader itself failed on {_counted(len(failed), 'submission')}, such as "
            f"{failed[0]}. The report has the details. Run this again to retry only those."
        )
        raise typer.Exit(3)


def _deadlines(
    assignment: "Assignment", found: "Export", due: str | None, csv: Path | None, zone: str | None
) -> "Deadlines":
    from autograder.classroom.dates import read_moment, zone_named
    from autograder.classroom.extensions import assign, read_extensions
    from autograder.classroom.standings import Deadlines
    from autograder.course.layout import MANIFEST

    if not assignment.manifest.late:
        if due is not None or csv:
            raise UsageError(
                "--due and --extensions serve the late rule, which is off. Set it in "
                f"{assignment.folder / MANIFEST}, as in `late: {{percent_per_day: 10}}`."
            )
        if any(entry.recorded_due for entry in found.entries):
            found.warnings.append("The old scores had a late rule, but it is off now.")
    local = zone_named(zone) if zone else None
    moment = None if due is None else read_moment(due, local, "--due")
    assigned, unmatched = assign(read_extensions(csv, local) if csv else [], found.entries)
    found.warnings.extend(unmatched)
    return Deadlines(assignment.manifest.late, moment, assigned)


def _write(results: "ClassResults", folder: "OutputFolder") -> list[str]:
    """Returns a line about each thing written."""
    from autograder.classroom import gradebook
    from autograder.classroom.output_folder import CANVAS, GRADES, REPORT, RESULTS
    from autograder.files import write_atomically
    from autograder.reporting.class_page import class_page

    folder.keep_only({standing.submission for standing in results.standings})
    students = sum(len(standing.students) for standing in results.standings)
    scores = gradebook.canvas_scores(results)
    sheets = {
        GRADES: gradebook.grades_csv(results),
        CANVAS: gradebook.canvas_csv(results.title, scores) if scores else None,
    }
    for name, content in sheets.items():
        if aside := folder.write_sheet(name, content):
            results.warnings.append(f"{name} had been edited. That version is now {aside.name}.")
    write_atomically(folder.path / REPORT, class_page(results, folder.recall))
    written = {GRADES: _counted(students, "row"), REPORT: "open it in a browser"}
    written[RESULTS] = "a results.json for each submission"
    if scores:
        written[CANVAS] = "for import into Canvas"
        if left_out := students - len(scores):
            written[CANVAS] += f", less {left_out} with no id or no final score"
    return [f"Wrote {folder.path / name}: {what}." for name, what in written.items()]


def _summarise(results: "ClassResults", reused: int) -> None:
    import statistics

    standings = results.standings
    kept = f", and kept {reused} unchanged from an earlier run" if reused else ""
    console.say(f"Graded {len(standings) - reused}{kept}.")
    if scores := results.scores:
        mean, median = statistics.fmean(scores), statistics.median(scores)
        console.say(f"Mean {mean:.1f}, median {median:.1f}, of {results.max_score:g}.", "bold")
    if commonest := results.commonest_mistakes()[:3]:
        named = ", ".join(f"{mistake} ({len(makers)})" for mistake, makers in commonest)
        console.say(f"Commonest mistakes: {named}.")
    if any(standing.old_score is not None for standing in standings):
        up, down = sum(s.change > 0 for s in standings), sum(s.change < 0 for s in standings)
        console.say(f"Against the export's old scores: {up} up, {down} down.")
    for warning in results.warnings[:_MAX_WARNINGS]:
        console.say(warning, "yellow")
    if more := results.warnings[_MAX_WARNINGS:]:
        console.say(f"The report lists {_counted(len(more), 'more warning')}.", "yellow")
    if unsettled := [s for s in standings if not s.settled and s.marks.raw_score is not None]:
        console.say(
            f"Not final: {_counted(len(unsettled), 'score')}. The notes in grades.csv say why.\n"
            f"For example, {unsettled[0].submission}: {unsettled[0].notes[0]}",
            "yellow",
        )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
