"""`grade regen`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console
from autograder.cli.options import AssignmentName
from autograder.cli.verify import report_misses
from autograder.errors import UsageError

if TYPE_CHECKING:
    from autograder.authoring.regen import Regenerated
    from autograder.course.layout import Assignment, Phase


def regen(
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The hidden seed. Default: a fresh secret one.")
    ] = None,
    public: Annotated[
        bool,
        typer.Option("--public", help="Redraw the public cases too, and search the domains anew."),
    ] = False,
    public_seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same, from this seed, which is no secret.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Keep the seeds, and rewrite only what is stale.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Change nothing; exit 1 if anything is stale.")
    ] = False,
    name: AssignmentName = None,
) -> None:
    """Redraw the hidden cases, and bring answers and stubs up to date."""
    from autograder.authoring.regen import fresh_seed, regenerate
    from autograder.course.layout import load_assignment

    if check + update + (public or (seed, public_seed) != (None, None)) > 1:
        raise UsageError("--check and --update each stand alone. Give one of them, or neither.")
    assignment = load_assignment(name)
    if check:
        raise typer.Exit(_check(assignment))
    seeds: dict[Phase, str] = {}
    if not update:
        seeds["hidden"] = fresh_seed() if seed is None else str(seed)
    if public or public_seed is not None:
        # Students hold the public cases, so the hidden seed must not follow from them.
        seeds["public"] = fresh_seed() if public_seed is None else str(public_seed)
    if seed is not None and seed == public_seed:
        raise UsageError("The public seed is in the handout. Choose another for the hidden cases.")
    with console.progress_bar() as progress:
        outcome = regenerate(assignment, seeds, progress)
    for note in outcome.notes:
        console.say(note)
    if not report_misses(outcome.misses):
        kept = (
            "They were kept, as there were none before."
            if outcome.changes
            else "Nothing was changed."
        )
        console.say(f"\nThe new cases could not be certified. {kept}", "bold")
        raise typer.Exit(1)
    _report_changes(assignment, outcome)
    if seed is not None and abs(seed) < 10**12:
        console.say("A seed this short can be guessed. For a real class, leave --seed out.")


def _check(assignment: "Assignment") -> int:
    from autograder.authoring import freshness

    freshness.require_solution(assignment)
    stubs = [assignment.student / file for file in freshness.stale_stubs(assignment)]
    problems = [f"{path} is not the stub that the solution gives." for path in stubs]
    problems += freshness.stale_records(assignment)
    if problems:
        console.say("\n".join([*problems, f"Run `{assignment.command('regen --update')}`."]))
    else:
        console.say(f"The cases, answers and stubs of {assignment.name} are up to date.")
    return int(bool(problems))


def _report_changes(assignment: "Assignment", outcome: "Regenerated") -> None:
    for phase, changed, cases in outcome.changes:
        what = f"{changed} of {cases} cases are new" if changed else "the same cases, recorded anew"
        console.say(f"Wrote {os.path.relpath(assignment.record(phase))}: {what}.")
    for path in outcome.stubs:
        console.say(f"Wrote {os.path.relpath(path)}.")
    for path in outcome.kept_work:
        console.say(
            f"Left {os.path.relpath(path)} alone: it is not a stub, so someone has worked in it. "
            "Move it away and run this again for a fresh one.",
            "yellow",
        )
    if outcome.stubs or any(change.phase == "public" for change in outcome.changes):
        build, handout = assignment.command("build"), assignment.command("handout")
        console.say(f"Rebuild both zips: `{build}` and `{handout}`.", "bold")
    elif outcome.changes:
        build = assignment.command("build")
        console.say(f"Rebuild the autograder zip: `{build}`. The handout is unchanged.", "bold")
    else:
        console.say("The cases, answers and stubs were already up to date.")
