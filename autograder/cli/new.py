"""`grade new`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console
from autograder.errors import UsageError

if TYPE_CHECKING:
    from autograder.authoring.porting.sorting import Source
    from autograder.course.layout import Assignment


Tests = Annotated[
    Path | None,
    typer.Option("--tests", metavar="DIR", help="A gradescope-utils suite to take over."),
]
Solution = Annotated[
    Path | None, typer.Option("--solution", metavar="DIR", help="That suite's solution.")
]
Provided = Annotated[
    list[str] | None,
    typer.Option("--provided", metavar="FILE", help="A file of that solution that students get."),
]


def new(
    name: Annotated[str, typer.Argument(help="Its folders' name, such as hw1.")],
    tests: Tests = None,
    solution: Solution = None,
    provided: Provided = None,
) -> None:
    """Add a small working assignment to make your own, or one from your own tests."""
    from autograder.authoring.new_course import start_assignment, start_course
    from autograder.course.layout import current_name, find_course, load_assignment
    from autograder.parallel import no_progress

    source = source_of(tests, solution, provided)
    try:
        course = find_course()
    except UsageError:
        if not source:
            raise
        if Path("solution").exists():  # the suite's own, in all likelihood
            raise UsageError(
                "A course started here would need the name solution/, which is taken. Start it in "
                f"a new folder: `grade init course --new {name} --tests {tests} "
                f"--solution {solution}`."
            ) from None
        start_course(course := Path.cwd(), name, False, no_progress, source)
        console.say("Started a course here. It holds the solution, so keep it from students.")
    else:
        start_assignment(course, name, source)
    what = "made from your tests" if source else "a working assignment with one function"
    console.say(f"Added {name}, {what}.", "bold")
    guide(load_assignment(name), "Then:")
    if current_name(course) != name:
        console.say(f"\nTo do without -a, set `current: {name}` in assignments/course.yaml.")


def source_of(
    tests: Path | None, solution: Path | None, provided: list[str] | None
) -> "Source | None":
    from autograder.authoring.porting.sorting import Source

    if tests and solution:
        return Source(tests, solution, provided or [])
    if tests or solution or provided:
        raise UsageError("To take over a suite, give both --tests DIR and --solution DIR.")
    return None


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
    if assignment.manifest.ported:
        files = _describe_ported(assignment)
    columns("Edit:", {os.path.relpath(path): what for path, what in files.items()})
    steps = {
        "regen --update": "record the answers, write the stubs",
        "verify": "prove it sound",
        "build -o autograder.zip": "make the Gradescope autograder",
        "handout -o handout.zip": "make what students download",
    }
    columns(then, {assignment.command(words): what for words, what in steps.items()})


def _describe_ported(assignment: "Assignment") -> dict[Path, str]:
    """Returns the files to edit."""
    from autograder.engine.ported.plan import plan_in
    from autograder.engine.suite.record import Record
    from autograder.engine.text import listing

    manifest, tests = assignment.manifest, plan_in(Record(assignment, "hidden")).tests
    visible, points = sum(test.visibility == "visible" for test in tests), manifest.points
    console.say(
        f"The solution passes every test, confined: {visible} visible ({points.public:g} points) "
        f"and {len(tests) - visible} hidden ({points.hidden:g} points)."
    )
    given = f", and are given {listing(manifest.provided[:8])}" * bool(manifest.provided)
    console.say(f"Students write {listing(list(manifest.files))}{given}.")
    public = plan_in(Record(assignment, "public"))
    if shown := [file for file in public.files if file not in public.withheld]:
        more = [f"{len(shown) - 12} more"] * (len(shown) > 12)
        console.say(f"The handout has {listing(shown[:12] + more)}, less the hidden tests.")
    if public.withheld:
        console.say(
            f"It leaves out {listing(public.withheld[:12])}, which would show a solution or a "
            "hidden test. Students meet the visible tests there on Gradescope only.",
            "yellow",
        )
    if len(manifest.files) > 1:
        console.say(
            "If they are given one of these whole, move it from `files` to `provided` in "
            "assignment.yaml, and take its markers out. `--provided FILE` does that at the start.",
            "yellow",
        )
    return {
        assignment.solution: f"markers decide what {os.path.relpath(assignment.student)} shows",
        assignment.suite("hidden"): "all the tests; students get the visible ones",
        assignment.folder / "README.md": "what students read",
    }


def columns(heading: str, rows: dict[str, str]) -> None:
    width = max(map(len, rows))
    lines = [(f"  {left:<{width}}  {right}", "") for left, right in rows.items()]
    console.show([("", ""), (heading, "bold"), *lines])
