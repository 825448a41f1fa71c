"""`grade init`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import console
from autograder.cli.new import Provided, Solution, Tests, columns, guide, source_of
from autograder.errors import UsageError


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The course's folder.")],
    first: Annotated[
        str | None,
        typer.Option(
            "--new", metavar="NAME", help="Start with a new assignment, not the shipped ones."
        ),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Leave the proof of the new cases to `grade verify`.")
    ] = False,
    tests: Tests = None,
    solution: Solution = None,
    provided: Provided = None,
) -> None:
    """Start a course, with hidden cases of its own."""
    from autograder.authoring.new_course import start_course
    from autograder.course.layout import assignment_names, load_assignment
    from autograder.engine.text import listing

    if (source := source_of(tests, solution, provided)) and first is None:
        raise UsageError("Name the assignment that the suite becomes, with --new NAME.")
    with console.progress_bar() as progress:
        uncertified = start_course(folder, first, not quick, progress, source)
    console.say(f"Started a course in {folder}, with {listing(assignment_names(folder))}.", "bold")
    console.say("It holds solutions and secret hidden cases, so keep it from students.")
    for name in uncertified:
        command = load_assignment(name, folder).command("verify" if quick else "regen")
        warning = f"The hidden cases of {name} are not certified. Before use, run `{command}`."
        console.say(warning, "yellow")
    if first is not None:
        guide(load_assignment(first, folder), "Then, in that course's folder:")
    else:
        columns(
            "Next, in that folder:",
            {
                "grade local solution --hidden": "grade the reference",
                "grade build -o autograder.zip": "make the Gradescope autograder",
                "grade handout -o handout.zip": "make what students download",
                "grade new NAME": "add an assignment of your own",
            },
        )
