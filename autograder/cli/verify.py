"""`grade verify`."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console
from autograder.cli.options import AssignmentName

if TYPE_CHECKING:
    from autograder.authoring.verify import Verdict
    from autograder.course.layout import Assignment


def verify(
    mutants: Annotated[
        bool, typer.Option("--mutants", help="Also mutate the reference, and list what survives.")
    ] = False,
    name: AssignmentName = None,
) -> None:
    """Prove that right answers score in full, and known mistakes are caught and named."""
    from autograder.authoring import freshness
    from autograder.authoring import verify as verification
    from autograder.authoring.loose_ends import loose_ends
    from autograder.authoring.weak_checks import weak_checks
    from autograder.course.layout import load_assignment
    from autograder.engine.grader import with_grader

    assignment = load_assignment(name)
    freshness.require_fresh(assignment)
    with console.progress_bar() as progress:
        verdicts, weak = with_grader(
            assignment,
            lambda g: (found := verification.verify(g, progress), weak_checks(g, found)),
            hidden=True,
        )
    console.show(_table(verdicts, bool(assignment.manifest.ported)))
    sound = report_misses(verdicts) and not weak
    for lines, colour in ((weak, "red"), (list(loose_ends(assignment)), "yellow")):
        if lines:
            console.say("\n".join(["", *lines]), colour)
    if sound:
        console.say(f"\nAll {len(verdicts)} hold: {assignment.name} is sound.", "bold green")
    if mutants:
        sound &= _report_mutants(assignment)
    raise typer.Exit(0 if sound else 1)


def _table(verdicts: list["Verdict"], is_ported: bool) -> Iterator[tuple[str, str]]:
    width = max(len(verdict.name) for verdict in verdicts)
    headings = {
        "reference": "Must lose nothing",
        "nothing": "Must earn nothing",
        "alternative": "Must lose nothing",
        "mistake": "Must lose and be named",
    }
    if is_ported:
        headings |= dict.fromkeys(["nothing", "mistake"], "Must lose points")
    width = max(width, *map(len, headings.values()))
    yield f"{'':<{width}}    points lost", "bold"
    yield f"{'':<{width}}  public hidden   margin  named", "bold"
    for heading in dict.fromkeys(headings.values()):
        group = [verdict for verdict in verdicts if headings[verdict.group] == heading]
        if group:
            yield heading, "bold"
        for verdict in group:
            public, hidden = verdict.lost.get("public", 0), verdict.lost.get("hidden", 0)
            margin = f"{verdict.margin:.0f}" if verdict.margin else ""
            margin = ">1e6" if len(margin) > 6 else margin
            named = ("yes" if verdict.name in verdict.named else "no") * (
                verdict.group == "mistake"
            )
            row = f"  {verdict.name:<{width}}{public:>6g} {hidden:>6g} {margin:>8}  {named:<5}"
            yield (f"{row}  MISS", "red") if verdict.misses else (f"{row}  ok", "")


def report_misses(verdicts: list["Verdict"]) -> bool:
    misses = [f"{verdict.name} {miss}." for verdict in verdicts for miss in verdict.misses]
    if misses:
        console.say("\n".join(["", *misses]).replace("..", "."), "red")
    return not misses


def _report_mutants(assignment: "Assignment") -> bool:
    from autograder.authoring.mutants import hunt
    from autograder.engine.grader import with_grader

    with console.progress_bar() as progress:
        count, survivors = with_grader(assignment, lambda g: hunt(g, progress), hidden=True)
    for mutant, reason in survivors:
        console.show([("", ""), *((line, "" if reason else "red") for line in mutant.diff())])
        console.say(f"Harmless: {reason}" if reason else "Not known to be harmless.")
    unknown = sum(not reason for _, reason in survivors)
    console.say(
        f"\n{count - len(survivors)} of {count} mutants were caught, and "
        f"{len(survivors) - unknown} more are known to be harmless.",
        "bold",
    )
    if unknown:
        listed = os.path.relpath(assignment.solution / "harmless_mutants.yaml")
        console.say(f"For the other {unknown}, add a case, or give a reason in {listed}.", "red")
    return not unknown
