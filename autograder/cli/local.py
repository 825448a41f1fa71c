"""`grade local`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console
from autograder.cli.options import AssignmentName, JsonFile, Trust
from autograder.errors import UsageError

if TYPE_CHECKING:
    from autograder.course.layout import Assignment
    from autograder.engine.grader import Grader
    from autograder.engine.intake import Submission
    from autograder.engine.report import Report


def local(
    submission: Annotated[
        Path | None, typer.Argument(help="A folder, file or zip. Default: the course's student/.")
    ] = None,
    functions: Annotated[
        list[str] | None,
        typer.Option("--question", "-q", metavar="FUNCTION", help="Grade only this function."),
    ] = None,
    hidden: Annotated[
        bool, typer.Option("--hidden", help="Run the hidden checks too (staff).")
    ] = False,
    json_file: JsonFile = None,
    trust: Trust = False,
    name: AssignmentName = None,
) -> None:
    """Grade a submission on this computer."""
    from autograder.course.layout import load_assignment

    assignment = load_assignment(name)
    for function in functions or []:
        _require_function(assignment, function)

    from autograder.engine.grader import with_grader

    def grade(grader: "Grader") -> "Report":
        return grade_path(grader, submission, functions or [], trust)

    report = with_grader(assignment, grade, hidden=hidden)
    present(report, json_file)
    raise typer.Exit(exit_status(report))


def grade_path(grader: "Grader", given: Path | None, functions: list[str], trust: bool) -> "Report":
    assignment = grader.assignment
    path = given or assignment.course / "student"
    own = [assignment.course / "student", assignment.course / "solution"]
    is_own = any(path.resolve().is_relative_to(folder) for folder in own)
    has_secrets = assignment.solution.exists() or assignment.suite("hidden").exists()
    report = grader.grade(
        _read(path, assignment), only=functions, trusted=trust or is_own or not has_secrets
    )
    report.rerun += f" {_quoted(given)}" if given else ""
    if path.is_dir():
        report.files = {f: os.path.relpath(path / file) for f, file in report.files.items()}
    return report


def present(report: "Report", json_file: Path | None) -> None:
    from autograder.files import write_atomically
    from autograder.reporting import results, terminal

    try:
        if json_file:
            write_atomically(json_file, results.to_json(results.results(report)))
    finally:
        console.show(terminal.render(report, console.width()))


def exit_status(report: "Report") -> int:
    return 3 if report.has_fault else int(report.score < report.max_score)


def _read(path: Path, assignment: "Assignment") -> "Submission":
    """A known mistake or alternative is graded as the solution with that file put in."""
    from autograder.engine.intake import Submission, read_submission
    from autograder.engine.overrides import Override
    from autograder.engine.solution import Solutions

    folders = (assignment.solution / "mistakes", assignment.solution / "alternatives")
    if path.is_file() and path.resolve().parent in folders:
        return Submission.of_sources(Override(path).applied_to(Solutions(assignment).sources))
    return read_submission(path, assignment)


def _require_function(assignment: "Assignment", function: str) -> None:
    if function not in (known := assignment.manifest.functions):
        import difflib

        close = difflib.get_close_matches(function, known, 1)
        advice = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
        raise UsageError(f"The assignment {assignment.name} has no function {function}. {advice}")


def _quoted(path: Path) -> str:
    if os.name == "nt":
        return f'"{path}"' if " " in str(path) else str(path)
    return shlex.quote(str(path))


COMMANDS = (local,)
