"""`grade init` and `grade new`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console

if TYPE_CHECKING:
    from autograder.course.layout import Assignment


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
) -> None:
    """Start a course, with hidden cases of its own."""
    from autograder.authoring.starting import start_course
    from autograder.course.layout import assignment_names, load_assignment
    from autograder.engine.text import listing

    with console.progress_bar() as progress:
        uncertified = start_course(folder, first, not quick, progress)
    console.say(f"Started a course in {folder}, with {listing(assignment_names(folder))}.", "bold")
    console.say("It holds solutions and secret hidden cases, so keep it from students.")
    for name in uncertified:
        command = load_assignment(name, folder).command("verify" if quick else "regen")
        warning = f"The hidden cases of {name} are not certified. Before use, run `{command}`."
        console.say(warning, "yellow")
    if first is not None:
        _guide(load_assignment(first, folder), "Then, in that course's folder:")
    else:
        _columns(
            "Next, in that folder:",
            {
                "grade local solution --hidden": "grade the reference",
                "grade build -o autograder.zip": "make the Gradescope autograder",
                "grade handout -o handout.zip": "make what students download",
                "grade new NAME": "add an assignment of your own",
            },
        )


def new(name: Annotated[str, typer.Argument(help="Its folders' name, such as hw1.")]) -> None:
    """Add a small working assignment, to make your own."""
    from autograder.authoring.starting import start_assignment
    from autograder.course.layout import find_course, load_assignment

    start_assignment(find_course(), name)
    console.say(f"Added {name}, a working assignment with one function.", "bold")
    _guide(load_assignment(name), "Then:")
    console.say(f"\nTo do without -a, set `current: {name}` in assignments/course.yaml.")


def _guide(assignment: "Assignment", then: str) -> None:
    files = {
        assignment.solution / "answers.py": "the solution, with markers",
        assignment.solution / "mistakes": "known mistakes: replace or delete",
        assignment.folder / "assignment.yaml": "functions, points and cases",
        assignment.folder / "recipes.py": "how a case is drawn",
        assignment.suite("public") / "test_public.py": "the checks",
        assignment.suite("hidden") / "test_hidden.py": "the hidden checks",
        assignment.folder / "README.md": "what students read",
    }
    _columns("Edit:", {os.path.relpath(path): what for path, what in files.items()})
    steps = {
        "regen --update": "record the answers, write the stubs",
        "verify": "prove it sound",
        "build -o autograder.zip": "make the Gradescope autograder",
        "handout -o handout.zip": "make what students download",
    }
    _columns(then, {assignment.command(words): what for words, what in steps.items()})


def _columns(heading: str, rows: dict[str, str]) -> None:
    width = max(map(len, rows))
    lines = [(f"  {left:<{width}}  {right}", "") for left, right in rows.items()]
    console.show([("", ""), (heading, "bold"), *lines])


COMMANDS = (init, new)
