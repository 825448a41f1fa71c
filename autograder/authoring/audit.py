"""Runs functions that got full marks on many fresh cases, to find what the suite lets through."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

import yaml

from autograder.authoring import freshness
from autograder.authoring.domains import Kind
from autograder.authoring.draw_cases import Drawn, Entry, Recipes, entries, pool_of
from autograder.authoring.recording import add_answers
from autograder.authoring.regen import fresh_seed
from autograder.authoring.trying import (
    case_of,
    holding,
    passes,
    remembering,
    trials_by_function,
    unfair_to,
)
from autograder.classroom.auditing import Examine, Finding
from autograder.course.layout import Assignment, Phase
from autograder.course.manifest import FORMAT
from autograder.engine.grader import Grader, with_grader
from autograder.engine.report import Failure
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.case import Case
from autograder.engine.suite.case_lookup import case_sets
from autograder.engine.suite.session import Session
from autograder.engine.suite.solution import Solutions
from autograder.parallel import Progress, run_all
from autograder.sandbox.codecs import state_of

CASES = 300  # drawn for each function, at least


def audit(assignment: Assignment, work: Callable[[Examine], None], progress: Progress) -> list[str]:
    """Gives `work` a way to examine submissions. Returns the functions that it cannot examine."""
    phase = freshness.phases_of(assignment)[-1]
    sets = _sets_by_function(assignment, phase)
    drawn = _answerable(assignment, phase, _draw(assignment, phase, sets, progress), progress)
    if sets:
        with holding(assignment, phase, _by_set(drawn.values())) as draft:
            add_answers(draft, phase)
            with_grader(draft, lambda g: work(_examiner(g, drawn, sets)), hidden=phase == "hidden")
    return [function for function in assignment.manifest.functions if function not in sets]


def _sets_by_function(assignment: Assignment, phase: Phase) -> dict[str, set[str]]:
    set_of = {c.name: name for name, found in case_sets(assignment, phase).items() for c in found}
    session: Session[dict[str, Any]] = Session(assignment, [phase])
    trials = session.host(lambda: trials_by_function(session))
    return {f: {set_of[case_of(trial)] for trial in found} for f, found in trials.items() if found}


def _draw(
    assignment: Assignment, phase: Phase, sets: dict[str, set[str]], progress: Progress
) -> list[Drawn]:
    """Every listed entry and every kind of each domain, as often as it takes. Smallest first."""
    kinds: dict[str, list[tuple[Entry, Kind | None]]] = defaultdict(list)
    for entry in entries(assignment, phase):
        kinds[entry.case_set] += [] if entry.domain else [(entry, None)]
    for name, found in kinds.items():
        found += pool_of(assignment, name)
    rounds = dict.fromkeys(kinds, 1)
    for names in sets.values():
        needed = math.ceil(CASES / sum(len(kinds[name]) for name in names))
        rounds |= {name: max(rounds[name], needed) for name in names}
    recipes, seed = Recipes(assignment), fresh_seed()
    wanted = [pair for name in kinds for pair in kinds[name] * rounds[name]]
    different: dict[tuple[str, bytes], Drawn] = {}
    for place, (entry, kind) in enumerate(wanted):
        progress("Drawing cases", place + 1, len(wanted))
        if drawn := recipes.of_kind(entry, kind, place, seed):
            different.setdefault((entry.case_set, state_of(drawn.case.arguments)), drawn)
    return [different[key] for key in sorted(different, key=lambda key: len(key[1]))]


def _by_set(drawn: Iterable[Drawn]) -> dict[str, list[Case]]:
    cases = defaultdict(list)
    for one in drawn:
        cases[one.case_set].append(one.case)
    return cases


def _answerable(
    assignment: Assignment, phase: Phase, drawn: list[Drawn], progress: Progress
) -> dict[str, Drawn]:
    """Without those that the solution itself fails. The search has told the author of them."""
    right = Solutions(assignment).right

    def failed() -> set[str]:
        found = run_all(
            lambda trials: {case_of(t) for t in trials if not passes(t, right, remembering(right))},
            list(trials_by_function(session).values()), progress, "Solving them",
        )  # fmt: skip
        return set().union(*found)

    with holding(assignment, phase, _by_set(drawn)) as draft:
        session: Session[set[str]] = Session(draft, [phase])
        unfair = session.host(failed)
    return {one.case.name: one for one in drawn if one.case.name not in unfair}


def _examiner(grader: Grader, drawn: dict[str, Drawn], audited: Collection[str]) -> Examine:
    session, order = grader.session, list(drawn)
    session.checks = [check for check in session.checks if check.phase == session.phases[-1]]
    trials, reference = trials_by_function(session), session.suites[session.phases[-1]].reference

    def is_fair(function: str, failure: Failure) -> bool:
        """A case that a known right answer fails too shows nothing against a student."""
        failing = unfair_to(Solutions(grader.assignment), function)
        own = [trial for trial in trials[function] if case_of(trial) == failure.case]
        return bool(own) and not any(failing(trial, reference) for trial in own)

    def examine(
        submission: Submission, functions: list[str], trusted: bool, secrets: list[Path]
    ) -> list[Finding] | None:
        if not (only := [function for function in functions if function in audited]):
            return []
        secrets = [*secrets, grader.assignment.record("public").parents[1]]
        report = grader.grade(
            submission, only=only, trusted=trusted, secrets=secrets, diagnose=False
        )
        if report.has_fault:
            return None
        findings = []
        for function, rows in report.by_function().items():
            # So many cases may use up the time of a right answer.
            failures = [row.failure for row in rows if row.failure and row.outcome != "timeout"]
            if fair := [failure for failure in failures if is_fair(function, failure)]:
                smallest = min(fair, key=lambda failure: order.index(failure.case))
                findings.append(_finding(function, smallest, drawn[smallest.case]))
        return findings

    return examine


def _finding(function: str, failure: Failure, drawn: Drawn) -> Finding:
    entry = yaml.safe_dump(drawn.entry, default_flow_style=True, sort_keys=False, width=math.inf)
    kind = f" ({failure.kind})" if failure.kind else ""
    return {
        "function": function,
        "message": "\n".join([failure.message, f"The smallest case{kind}:", *failure.inputs]),
        "yaml": f"format: {FORMAT}\ncases:\n  {drawn.case_set}:\n    - {entry}",
    }
