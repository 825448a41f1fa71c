"""`grade local`."""

from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console
from autograder.cli.options import AssignmentName, JsonFile, Trust

if TYPE_CHECKING:
    from autograder.engine.report import Report


def local(
    submission: Annotated[
        Path | None,
        typer.Argument(help="A folder, file, notebook or zip. Default: the course's student/."),
    ] = None,
    functions: Annotated[
        list[str] | None,
        typer.Option("--question", "-q", metavar="FUNCTION", help="Grade only this function."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Grade again on every save.")] = False,
    html_file: Annotated[
        Path | None,
        typer.Option("--html", metavar="FILE", help="Also write a page, with pictures."),
    ] = None,
    json_file: JsonFile = None,
    hidden: Annotated[
        bool, typer.Option("--hidden", help="Run the hidden checks too (staff).")
    ] = False,
    trust: Trust = False,
    name: AssignmentName = None,
) -> None:
    """Grade a submission on this computer."""
    from autograder.cli.progress import LiveTable
    from autograder.cli.work import Work
    from autograder.course.layout import load_assignment
    from autograder.course.versions import python_note
    from autograder.engine.grader import Grader, with_grader
    from autograder.reporting import terminal

    work = Work(load_assignment(name), submission, functions or [], trust, json_file, html_file)
    work.require_sound()
    note = python_note(work.assignment.manifest)
    if watch:
        from autograder.cli.watch import keep_grading

        keep_grading(work, hidden)

    def grade(grader: Grader) -> "Report":
        code, table = work.read(), LiveTable(work.blank_report(grader))
        with closing(table):
            report = work.grade(grader, code, progress=table.update, cancelled=table.tick)
            if report.unexplained():
                table.update(report, "Looking for the line...")
                with suppress(KeyboardInterrupt):  # the report is ready without it
                    work.add_lines(grader, code, report, cancelled=table.tick)
        try:
            work.save(grader, code, report)
        finally:
            console.show(terminal.render(report, console.width()))
        return report

    report = with_grader(work.assignment, grade, hidden=hidden)
    if note:
        console.say(f"\n{note}", "yellow")
    if html_file:
        console.show([("", ""), (f"Wrote {html_file}. Open it in a browser.", "")])
    raise typer.Exit(exit_status(report))


def exit_status(report: "Report") -> int:
    return 3 if report.has_fault else int(report.score < report.max_score)
