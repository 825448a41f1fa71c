"""`grade batch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console
from autograder.cli.options import AssignmentName, Trust

if TYPE_CHECKING:
    from autograder.classroom.auditing import Audit
    from autograder.course.layout import Assignment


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
    adjust: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Points to add. Columns: email or sid, points, reason."),
    ] = None,
    drop: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Leave a submission, or an earlier export, out."),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", min=1, help="At once. Default: one a core."),
    ] = None,
    hints: Annotated[
        bool,
        typer.Option("--hints", help="Also point at the line, which takes seconds a submission."),
    ] = False,
    audit: Annotated[
        bool,
        typer.Option("--audit", help="Try what got full marks on further cases. No score changes."),
    ] = False,
    trust: Trust = False,
    name: AssignmentName = None,
) -> None:
    """Grade a whole class, into a gradebook and a report.

    Run it again to go on or to regrade, or on another export to add stragglers. The output folder
    remembers --due, --extensions, --adjust and --drop.
    """
    from autograder.classroom.batch import Batch
    from autograder.course.layout import load_assignment
    from autograder.reporting import class_terminal

    assignment = load_assignment(name)
    work = Batch(
        assignment, export, output, due=due, extensions=extensions, timezone=timezone,
        adjust=adjust, drop=drop or [], jobs=jobs, trusted=trust, hints=hints,
        audit=_audit(assignment) if audit else None,
    )  # fmt: skip
    try:
        results, written = work.run(console.say, console.progress_bar)
    except KeyboardInterrupt:
        console.say("\nStopped. The same command will go on from here.")
        raise
    for text, style in class_terminal.summary(results):
        console.say(text, style)
    console.show([("", ""), *((f"Wrote {path}: {what}.", "") for path, what in written.items())])
    if failure := class_terminal.failure(results):
        console.complain(failure)
        raise typer.Exit(3)


def _audit(assignment: "Assignment") -> "Audit":
    from autograder.authoring import freshness
    from autograder.authoring.audit import audit

    freshness.require_solution(assignment)
    return audit
