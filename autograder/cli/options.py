"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer


def _assignment_names() -> list[str]:
    from autograder.course.layout import assignment_names, find_course
    from autograder.errors import UsageError

    try:
        return assignment_names(find_course())
    except UsageError:
        return []


AssignmentName = Annotated[
    str | None,
    typer.Option(
        "--assignment",
        "-a",
        metavar="NAME",
        help="The assignment, if not the course's current one.",
        autocompletion=_assignment_names,
    ),
]
JsonFile = Annotated[
    Path | None,
    typer.Option("--json", metavar="FILE", help="Also write Gradescope's results.json."),
]
Trust = Annotated[
    bool, typer.Option("--trust", help="Run other people's code even where it cannot be confined.")
]
ZipOutput = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="ZIP", help="Where to write the zip.")
]
