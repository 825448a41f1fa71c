"""`grade rehearse`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from autograder.cli import console
from autograder.cli.options import JsonFile
from autograder.errors import UsageError

if TYPE_CHECKING:
    from autograder.authoring.rehearse import Performance


def rehearse(
    zip_path: Annotated[Path, typer.Argument(metavar="ZIP", help="What `grade build` wrote.")],
    submission: Annotated[Path, typer.Argument(help="A folder, file or zip.")],
    metadata: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A submission_metadata.json to use.")
    ] = None,
    json_file: JsonFile = None,
) -> None:
    """Run a built zip as Gradescope would, and show what students and staff would see."""
    from autograder.authoring import rehearse as rehearsing
    from autograder.course.layout import PACKAGED_COURSE, find_course, secrets_of
    from autograder.files import write_atomically
    from autograder.reporting.results import to_json

    covered = [PACKAGED_COURSE]
    with contextlib.suppress(UsageError):  # a zip can be rehearsed from anywhere
        covered = secrets_of(find_course())
    typer.echo("Running setup.sh, and then run_autograder ...", err=True)
    performance = rehearsing.rehearse(zip_path, submission, metadata, covered)
    if json_file:
        write_atomically(json_file, to_json(performance.results))
    console.show(_views(performance))
    results = performance.results
    if results.get("extra_data", {}).get("fault"):
        raise typer.Exit(3)
    raise typer.Exit(int(results["score"] < _points(results.get("tests", []))))


def _points(tests: list[dict[str, Any]]) -> float:
    return round(float(sum(test.get("max_score", 0) for test in tests)), 6)


def _views(performance: "Performance") -> Iterator[tuple[str, str]]:
    from autograder.engine.text import printable
    from autograder.reporting.feedback import Block, lines_of

    def text(content: str) -> Iterator[tuple[str, str]]:
        block = Block("", printable(content))
        return ((line.rstrip(), "") for line in lines_of(block, console.width()))

    def rows(tests: list[dict[str, Any]], with_output: bool) -> Iterator[tuple[str, str]]:
        for test in tests:
            score = f"{test['score']:g}/{test['max_score']:g}"
            style = "red" if test["score"] < test["max_score"] else "green"
            head = Block("", f"{score:<6} {test['name']}", "code")
            yield from ((line, style) for line in lines_of(head, console.width()))
            if with_output and test.get("output"):
                yield from [("", ""), *text(test["output"]), ("", "")]

    results = performance.results
    tests = results.get("tests", [])
    unseen = [test for test in tests if test.get("visibility", "visible") != "visible"]
    yield "=== What the student sees ".ljust(console.width(), "="), "bold"
    yield from [*text(results.get("output", "")), ("", "")]
    yield from rows([test for test in tests if test not in unseen], with_output=True)
    yield from [("", ""), ("=== What staff see too ".ljust(console.width(), "="), "bold")]
    yield from rows(unseen, with_output=False)
    yield from [("", ""), *text(performance.run.log), ("", "")]
    yield (
        f"On Python {performance.python}, setup.sh took {performance.setup.seconds:.0f} s "
        f"and run_autograder {performance.run.seconds:.1f} s.",
        "",
    )
    yield f"Score: {results['score']:g}/{_points(tests):g}", "bold"
