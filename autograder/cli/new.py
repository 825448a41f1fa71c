"""`grade new`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console

if TYPE_CHECKING:
    from autograder.course.layout import Assignment


def new(name: Annotated[str, typer.Argument(help="Its folders' name, such as hw1.")]) -> None:
    """Add a small working assignment, to make your own."""
    from autograder.authoring.new_course import start_assignment
    from autograder.course.layout import find_course, load_assignment

    start_assignment(find_course(), name)
    console.say(f"Added {name}, a working assignment with one function.", "bold")
    guide(load_assignment(name), "Then:")
    console.say(f"\nTo do without -a, set `current: {name}` in assignments/course.yaml.")


def guide(assignment: "Assignment", then: str) -> None:
    files = {
        assignment.solution / "answers.py": "the solution, with markers",
        assignment.solution / "mistakes": "known mistakes: replace or delete",
        assignment.folder / "assignment.yaml": "functions, points and cases",
        assignment.folder / "recipes.py": "how a case is drawn",
        assignment.suite("public") / "test_public.py": "the checks",
        assignment.suite("hidden") / "test_hidden.py": "the hidden checks",
        assignment.folder / "README.md": "what students read",
    }
    columns("Edit:", {os.path.relpath(path): what for path, what in files.items()})
    steps = {
        "regen --update": "record the answers, write the stubs",
        "verify": "prove it sound",
        "build -o autograder.zip": "make the Gradescope autograder",
        "handout -o handout.zip": "make what students download",
    }
    columns(then, {assignment.command(words): what for words, what in steps.items()})


def columns(heading: str, rows: dict[str, str]) -> None:
    width = max(map(len, rows))
    lines = [(f"  {left:<{width}}  {right}", "") for left, right in rows.items()]
    console.show([("", ""), (heading, "bold"), *lines])
