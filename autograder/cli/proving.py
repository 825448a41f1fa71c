"""`grade verify` and `grade regen`."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli import console
from autograder.cli.options import AssignmentName
from autograder.errors import UsageError

if TYPE_CHECKING:
    from autograder.authoring.regen import Regenerated
    from autograder.authoring.verify import Verdict
    from autograder.course.layout import Assignment, Phase


def verify(
    mutants: Annotated[
        bool, typer.Option("--mutants", help="Also mutate the reference, and list what survives.")
    ] = False,
    name: AssignmentName = None,
) -> None:
    """Prove that right answers score in full, and known mistakes are caught and named."""
    from autograder.authoring import freshness
    from autograder.authoring import verify as verification
    from autograder.course.layout import load_assignment
    from autograder.engine.grader import with_grader

    assignment = load_assignment(name)
    freshness.require_fresh(assignment)
    with console.progress_bar() as progress:
        verdicts = with_grader(assignment, lambda g: verification.verify(g, progress), hidden=True)
    console.show(_table(verdicts))
    sound = _report_misses(verdicts)
    if sound:
        console.say(f"\nAll {len(verdicts)} hold: {assignment.name} is sound.", "bold green")
    if mutants:
        sound &= _report_mutants(assignment)
    raise typer.Exit(0 if sound else 1)


def _table(verdicts: list["Verdict"]) -> Iterator[tuple[str, str]]:
    width = max(len(verdict.name) for verdict in verdicts)
    headings = {
        "reference": "Must lose nothing",
        "nothing": "Must earn nothing",
        "alternative": "Must lose nothing",
        "mistake": "Must lose and be named",
    }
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


def _report_misses(verdicts: list["Verdict"]) -> bool:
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


def regen(
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The hidden seed. Default: a fresh secret one.")
    ] = None,
    public: Annotated[bool, typer.Option("--public", help="Redraw the public cases too.")] = False,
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
    if not _report_misses(outcome.misses):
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
        console.say(f"Wrote the stub {os.path.relpath(path)}.")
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


COMMANDS = (regen, verify)
