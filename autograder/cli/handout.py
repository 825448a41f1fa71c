"""`grade handout`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import console
from autograder.cli.options import AssignmentName, ZipOutput


def handout(
    output: ZipOutput = None,
    notebook: Annotated[bool, typer.Option("--notebook", help="Add a starter notebook.")] = False,
    name: AssignmentName = None,
) -> None:
    """Write the zip that students download."""
    from autograder.authoring import handout as handing_out
    from autograder.authoring.loose_ends import loose_ends
    from autograder.course.layout import load_assignment
    from autograder.course.versions import bellmark_note

    assignment = load_assignment(name)
    if note := bellmark_note(assignment.course):
        console.say(note, "yellow")
    output = output or Path(f"{assignment.name}-handout.zip")
    for file in handing_out.handout(assignment, output, notebook):
        console.say(
            f"{file} was left out, for its ending. If a check needs it, "
            "save it as .csv, .json, .txt, .npy or .npz.",
            "yellow",
        )
    for note in loose_ends(assignment):
        console.say(note, "yellow")
    console.say(f"Wrote {output} ({console.size_of(output)}), for students. It holds no solution.")
