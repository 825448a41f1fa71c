"""Grades mutants of the reference. One that keeps full marks is harmless, or a gap in the cases."""

from dataclasses import dataclass

from autograder.authoring.verify import solutions_of
from autograder.course.manifest import Format
from autograder.course.schema import parse
from autograder.engine.grader import Grader
from autograder.engine.submission.submission import Submission
from autograder.parallel import Progress, run_all
from autograder.sandbox.edits import Mutant, identity, mutants_of


@dataclass(frozen=True)
class Harmless:
    function: str
    before: str
    after: list[str]
    reason: str


@dataclass(frozen=True)
class HarmlessMutants:
    """`harmless_mutants.yaml`, beside the solution."""

    format: Format
    mutants: list[Harmless]


def hunt(grader: Grader, progress: Progress) -> tuple[int, list[tuple[Mutant, str | None]]]:
    """How many mutants there are, and the survivors, each with why it is harmless if known."""
    solutions = solutions_of(grader)
    path = solutions.folder / "harmless_mutants.yaml"
    reasons = {
        identity(entry.function, entry.before, after): entry.reason
        for entry in (parse(path, HarmlessMutants).mutants if path.exists() else [])
        for after in entry.after
    }
    reached = {name for f in solutions.manifest.functions for name in solutions.reach(f)}
    mutants = [
        mutant
        for module in solutions.graded
        for mutant in mutants_of(module, solutions.sources[module])
        if mutant.function in reached  # the rest is given to students, and not graded
    ]

    def survives(mutant: Mutant) -> bool:
        report = grader.grade(
            Submission.of_sources(solutions.sources | {mutant.module: mutant.source}),
            only=[f for f in solutions.manifest.functions if mutant.function in solutions.reach(f)],
            trusted=True,
            diagnose=False,
            stop_early=True,
        )
        return all(row.passed for row in report.rows)

    outcomes = run_all(survives, mutants, progress, "Grading mutants")
    survivors = [mutant for mutant, alive in zip(mutants, outcomes, strict=True) if alive]
    return len(mutants), [
        (m, reasons.get(identity(m.function, m.before, m.after))) for m in survivors
    ]
