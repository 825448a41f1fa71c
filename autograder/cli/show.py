"""`grade show`."""

from typing import Annotated

import typer

from autograder.cli import console
from autograder.cli.options import AssignmentName


def show(
    case: Annotated[
        str | None, typer.Argument(help="A case's name, as in a report. Default: list them all.")
    ] = None,
    name: AssignmentName = None,
) -> None:
    """Draw one of the cases that checks use."""
    from autograder.course.layout import load_assignment
    from autograder.engine.suite.case_lookup import case_sets, find_case
    from autograder.reporting.cases import case_lines, list_lines

    assignment = load_assignment(name)
    sets = case_sets(assignment, "public")
    if case in sets:
        sets = {case: sets[case]}
    elif case is not None:
        flag = assignment.command("").removeprefix("grade ")
        console.show(case_lines(find_case(assignment, case), flag, console.width()))
        return
    if sets:
        console.show(list_lines(sets))
        first = next(iter(sets.values()))[0]
        console.say(f"To see one, run: {assignment.command(f'show {first.name}')}")
    else:
        console.say(
            f"The assignment {assignment.name} has no stored cases. "
            f"Its checks, in {assignment.suite('public')}, hold their own inputs."
        )
