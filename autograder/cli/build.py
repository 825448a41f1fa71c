"""`grade build`."""

from pathlib import Path

from autograder.cli import console
from autograder.cli.options import AssignmentName, ZipOutput


def build(output: ZipOutput = None, name: AssignmentName = None) -> None:
    """Write the autograder zip to upload to Gradescope."""
    from autograder.authoring import build as building
    from autograder.course.layout import load_assignment
    from autograder.course.versions import bellmark_note

    assignment = load_assignment(name)
    if note := bellmark_note(assignment.course):
        console.say(note, "yellow")
    output = output or Path(f"{assignment.name}-autograder.zip")
    building.build(assignment, output)
    points = assignment.manifest.points
    stubs = "" if assignment.manifest.ported else ", and the stubs 0"
    console.say(
        f"Wrote {output} ({console.size_of(output)}), which grades on Python "
        f"{assignment.manifest.python_version}. "
        f"The reference gets full marks{stubs}.\n"
        f"On Gradescope, set the autograder's points to {points.automatic:g} and "
        "upload it under Configure Autograder. It holds the solution: keep it from students."
    )
    if points.manual:
        console.say(
            f"Also enable manual grading there, and add questions worth {points.manual:g} points "
            "to the outline."
        )
