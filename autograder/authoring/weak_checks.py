"""Names the checks, and the parts of checks, that cannot do what their author meant."""

import inspect
from collections.abc import Iterator

from autograder.authoring.idle_assertions import idle_lines
from autograder.authoring.verify import Verdict, solutions_of
from autograder.engine.grader import Grader
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.check import Check
from autograder.sandbox.edits import mutants_of


def weak_checks(grader: Grader, verdicts: list[Verdict]) -> list[str]:
    """A sentence for each. `verdicts` are those of a whole verification."""
    if grader.assignment.manifest.ported:
        return []  # such a suite is taken as it is
    problems, seen = [], set()
    reference = next(verdict for verdict in verdicts if verdict.group == "reference")
    failed = {row.name for v in verdicts for row in v.rows if row.outcome == "wrong"}
    failed |= {
        row.name for v in verdicts if v.group == "mistake" for row in v.rows if not row.passed
    }
    on_the_board = {row.name for row in reference.rows if row.leaderboard}
    for check in grader.session.checks:
        written = inspect.unwrap(check.test)  # `again` repeats a check's text
        found = [] if written in seen else list(idle_lines(grader.session, check))
        seen.add(written)
        if (column := check.mark("leaderboard_column")) and check.name not in on_the_board:
            found.append(
                f"never sets the leaderboard's column {column!r}. Call set_leaderboard_value in it"
            )
        only_ranks = column and not check.weight
        if not (check.name in failed or only_ranks or any(_mutants_fail(grader, check))):
            found.append(
                "is failed by no wrong answer and no mutant of the solution. Have it compare an "
                "answer, or add a mistake that it catches"
            )
        problems += [f"{check.name} {problem}." for problem in found]
    return problems


def _mutants_fail(grader: Grader, check: Check) -> Iterator[bool]:
    """A check of speed is failed by a slow answer, and a mutant need not be one."""
    yield bool(check.mark("time_budget"))
    solutions = solutions_of(grader)
    for module in solutions.graded:
        for mutant in mutants_of(module, solutions.sources[module]):
            if mutant.function in solutions.reach(check.function):
                submission = Submission.of_sources(solutions.sources | {module: mutant.source})
                rows = grader.grade(
                    submission, only=[check.function], trusted=True, diagnose=False
                ).rows
                yield any(row.name == check.name and row.outcome == "wrong" for row in rows)
