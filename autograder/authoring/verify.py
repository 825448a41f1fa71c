"""Proves an assignment sound, by grading what is known to be right and known to be wrong."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial

from autograder.authoring.do_nothing import ANSWERS, do_nothing
from autograder.authoring.porting.survey import with_collected
from autograder.authoring.stubs import make_stubs
from autograder.course.layout import MANIFEST, Assignment, Phase
from autograder.engine.grader import Grader
from autograder.engine.report import Report, Row, total
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.overrides import Override
from autograder.engine.suite.reference import as_student
from autograder.engine.suite.solution import Solutions
from autograder.engine.text import listing
from autograder.parallel import Progress, run_all

MIN_MARGIN = 10  # tolerances
TIME_SHARE = 0.1  # of the limit, for the slowest call of a right solution


@dataclass
class Verdict:
    group: str
    name: str
    lost: dict[Phase, float]
    functions: set[str]  # those graded
    margin: float | None = None
    named: list[str] = field(default_factory=list)
    misses: list[str] = field(default_factory=list)
    unlucky: set[Phase] = field(default_factory=set)  # suites whose next draw might not miss
    rows: list[Row] = field(default_factory=list)  # without their feedback

    def miss(self, problem: str, phase: Phase | None = None) -> None:
        self.misses.append(problem)
        self.unlucky.update([phase] if phase else [])


def solutions_of(grader: Grader) -> Solutions:
    assert grader.session.solutions, "staff commands require the solution before they start"
    return grader.session.solutions


def verify(
    grader: Grader, progress: Progress, task: str = "Verifying", proved: Collection[str] = ()
) -> list[Verdict]:
    """Leaves out the mistakes and alternatives that affect only functions in `proved`."""
    solutions = solutions_of(grader)
    alternatives, mistakes = (
        [o for o in found if not proved or set(_affected(grader, o)).difference(proved)]
        for found in (solutions.alternatives, solutions.mistakes.values())
    )
    jobs: list[Callable[[], Verdict]] = [
        partial(check_reference, grader),
        partial(check_stubs, grader),
        *(partial(check_do_nothing, grader, name) for name in ANSWERS),
        *(partial(_alternative, grader, o, f) for o in alternatives for f in o.forms),
        *(partial(_mistake, grader, override) for override in mistakes),
    ]
    return list(run_all(lambda job: job(), jobs, progress, task))


def check_reference(grader: Grader) -> Verdict:
    return _right(grader, "reference", "the solution", solutions_of(grader).sources)


def check_stubs(grader: Grader) -> Verdict:
    stubs = {file.removesuffix(".py"): text for file, text in make_stubs(grader.assignment).items()}
    return _worthless(grader, "stubs", stubs)


def _grade(
    grader: Grader, sources: dict[str, str], only: Collection[str] = (), diagnose: bool = False
) -> Report:
    submission = with_collected(Submission.of_sources(sources), grader.assignment)
    return grader.grade(submission, only=only, trusted=True, diagnose=diagnose)


def _verdict(group: str, name: str, report: Report) -> Verdict:
    phases = dict.fromkeys(row.phase for row in report.rows)
    lost = {p: total(r.max_score - r.score for r in report.rows if r.phase == p) for p in phases}
    faults = [f"{row.name} broke: {_why(row)}" for row in report.rows if row.outcome == "fault"]
    return Verdict(group, name, lost, {row.function for row in report.rows}, misses=faults[:1])


def _bare(report: Report) -> list[Row]:
    """Rows that can be sent from one process to another."""
    return [replace(row, failure=None, finding=None) for row in report.rows]


def _why(row: Row) -> str:
    if row.failure is None:
        return row.outcome
    detail = row.failure.staff_detail.strip().splitlines()[-1:] or [row.failure.message]
    return f"{row.failure.case} {detail[0]}".strip()


def _affected(grader: Grader, override: Override) -> list[str]:
    """Grading the other functions would only grade the reference again."""
    functions = grader.assignment.manifest.functions
    return [f for f in functions if solutions_of(grader).affects(override, f)]


def _alternative(grader: Grader, override: Override, form: str | None) -> Verdict:
    sources = override.applied_to(solutions_of(grader).sources, form)
    name = f"{override.id} ({form})" if form else override.id
    return _right(grader, "alternative", name, sources, _affected(grader, override))


def _right(
    grader: Grader, group: str, name: str, sources: dict[str, str], only: Collection[str] = ()
) -> Verdict:
    report = _grade(grader, sources, only)
    verdict = _verdict(group, name, report)
    verdict.rows = _bare(report)
    for row in [row for row in report.rows if not row.passed][:1]:
        problem = " ".join([f"fails {row.name}: {_why(row)}", *report.notes[:1]])
        verdict.miss(problem + _what_to_provide(grader.assignment, problem), row.phase)
    limit = grader.assignment.manifest.limits.cpu_seconds
    if report.slowest_call > TIME_SHARE * limit:
        # One slow reading may be the machine's doing.
        slowest = min(report.slowest_call, _grade(grader, sources, only).slowest_call)
        if slowest > TIME_SHARE * limit:
            verdict.miss(
                f"is too slow: a call took {slowest:.2f} s, over a tenth of the {limit:g} s limit. "
                "Use smaller cases, or raise limits.cpu_seconds"
            )
    return verdict


def _what_to_provide(assignment: Assignment, problem: str) -> str:
    """The solution finds a file beside it that a submission does not."""
    given = {*assignment.manifest.provided, *assignment.manifest.files}
    names = sorted({path.name for path in assignment.solution.iterdir()} - given)
    wanted = [name for name in names if re.search(rf"['/]{re.escape(name)}['/]", problem)]
    return f". Add {wanted[0]} to `provided` in {MANIFEST}" if wanted else ""


def check_do_nothing(grader: Grader, name: str) -> Verdict:
    return _worthless(grader, name, do_nothing(solutions_of(grader), name))


def _worthless(grader: Grader, name: str, sources: dict[str, str]) -> Verdict:
    report = _grade(grader, sources)
    verdict = _verdict("nothing", name, report)
    verdict.rows = _bare(report)
    if grader.assignment.manifest.ported and report.score < report.max_score:
        return verdict  # its author may give points for submitting the files, or for one `True`
    for row in [row for row in report.rows if row.score][:3]:
        verdict.miss(f"earns {row.score:g} in {row.name}", row.phase)
    return verdict


def _mistake(grader: Grader, override: Override) -> Verdict:
    sources = override.applied_to(solutions_of(grader).sources)
    report = _grade(grader, sources, _affected(grader, override), diagnose=True)
    verdict = _verdict("mistake", override.id, report)
    verdict.rows = _bare(report)
    failed = [row for row in report.rows if not row.passed]
    right = solutions_of(grader).sources
    for file in grader.assignment.manifest.provided:
        if sources.get(module := file.removesuffix(".py")) != right.get(module):
            verdict.miss(f"changes {file}, which is provided. Change the students' own code")
            return verdict
    for row in [row for row in failed if row.outcome == "forbidden"][:1]:
        verdict.miss(f"uses what `forbidden` bans in {row.function}. Write it without that")
        return verdict
    if grader.assignment.manifest.ported:  # whose tests can catch a mistake, but not name it
        if not any(verdict.lost.values()):
            verdict.miss("loses no points. Add a test that shows it")
        return verdict
    for phase in grader.session.phases:
        if not getattr(grader.assignment.manifest.points, phase):
            continue
        if not verdict.lost.get(phase):
            verdict.miss(f"loses no {phase} points. Add a case that shows it", phase)
        margins = [row.margin for row in failed if row.phase == phase]
        if margins and all(margins):
            margin = max(filter(None, margins))
            verdict.margin = min(margin, verdict.margin or margin)
            if margin < MIN_MARGIN:
                verdict.miss(f"is only {margin:.1f} tolerances off in the {phase} cases", phase)
    verdict.named = list(dict.fromkeys(id for row in report.rows for id in row.mistakes))
    if failed and override.id not in verdict.named:
        verdict.miss(f"is not named. {_how_to_name(grader, override, failed)}", "public")
    for row in [row for row in report.rows if row.mistakes and override.id not in row.mistakes][:1]:
        verdict.miss(f"is named {listing(row.mistakes)} in {row.function}", row.phase)
    return verdict


def _how_to_name(grader: Grader, override: Override, failed: list[Row]) -> str:
    """Answers are matched with a mistake's by asking it what the check asked `reference`."""
    session, names = grader.session, [row.name for row in failed]
    for check in (check for check in session.checks if check.name in names):
        right = as_student(solutions_of(grader).right)
        trials = session.run(check, right, session.suites[check.phase].reference)
        if not any(trial.context.reference_calls and trial.run for trial in trials):
            row = next(row for row in failed if row.name == check.name)
            raised = re.match(r"(?:It raised )?(\w+)", row.failure.message if row.failure else "")
            error = f", {raised[1]}" if raised and row.outcome == "error" else ""
            return (
                f"{check.name} catches it without comparing with `reference`, so say what a "
                f'failure there means: put @catches("{override.id}"{error}) above that check'
            )
    return "Add a case that sets it apart, or a symptom"
