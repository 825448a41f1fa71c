"""Records what two known mistakes answer together, on a sample of the cases that show each."""

import contextlib
import dataclasses
import itertools
import json
import math
from typing import Any, NamedTuple

import numpy as np

from autograder.course.layout import Assignment
from autograder.engine.calls.result import Raised, Returned
from autograder.engine.suite.record import NO_ANSWER, Record, Variant, line
from autograder.engine.suite.reference import agree
from autograder.engine.suite.solution import Solution, Solutions
from autograder.engine.suite.stored import freeze_result, thaw_result
from autograder.errors import CourseError
from autograder.parallel import Progress, run_all
from autograder.sandbox.call import Call

Answers = dict[str, tuple[Call, Returned | Raised]]  # by the call's key
Sheet = dict[str, Any]  # frozen answers, likewise
MAX_PAIRS = 150  # of one function. Past that, its callees' mistakes keep one form, or are left out
_CASES_EACH = 2  # that show each mistake, at least
_TELLING_NUMBERS = 4  # that no other code would give by chance. Without them, every case is kept
_MAX_CASE_BYTES = 6000


class Single(NamedTuple):
    variant: Variant
    sheet: Sheet


def pair_lines(assignment: Assignment, asked: dict[str, Answers], progress: Progress) -> list[str]:
    """For a draft of the public record that has the single mistakes already."""
    solutions, record = Solutions(assignment), Record(assignment, "public")
    kept, jobs = _unchanged(assignment, record), []
    for function, answers in asked.items():
        singles = [Single(*each) for each in record.variants(function).items()]
        if function not in kept and (pairs := _pairs_of(solutions, function, singles)):
            cases = _cases_in(answers)
            jobs += [(function, pair, answers, cases) for pair in pairs]

    def work(number: int) -> Sheet | None:
        try:
            return _sheet(solutions, *jobs[number][1:])
        except CourseError:  # each is sound alone, but together they collide, fail or never end
            return None

    sheets = run_all(work, list(range(len(jobs))), progress, "Recording pairs of mistakes")
    for (function, pair, *_), sheet in zip(jobs, sheets, strict=True):
        if sheet:
            kept.setdefault(function, []).append(([variant.id for variant, _ in pair], sheet))
    return [
        line("pair", function, {"ids": ids, "answers": sheet})
        for function in asked
        for ids, sheet in kept.get(function, [])
    ]


def _unchanged(assignment: Assignment, draft: Record) -> dict[str, list[tuple[list[str], Sheet]]]:
    """The course's own pairs, of the functions whose mistakes still answer as they did."""
    with contextlib.suppress(CourseError):  # a damaged record is what regen mends
        old = Record(dataclasses.replace(assignment, drafts=None), "public")
        if old.path != draft.path and old.about("mistakes") == draft.about("mistakes"):
            same = (f for f in old.names("pair") if old.variants(f) == draft.variants(f))
            return {function: old.pairs(function) for function in same}
    return {}


def _pairs_of(solutions: Solutions, function: str, singles: list[Single]) -> list[list[Single]]:
    """A mistake with a constant is made with its first only. The search for a line finds others."""
    plain = [
        single
        for single in singles
        if not single.variant.site
        and single.variant.constant == solutions.mistakes[single.variant.id].constants[0]
    ]
    graded = frozenset(solutions.manifest.functions)
    own_code = solutions.reach(function, graded) - (graded - {function})
    own = [s for s in plain if own_code & solutions.mistakes[s.variant.id].functions]
    first_forms = {s.variant.id: s for s in reversed(plain)}.values()
    for group in (plain, [s for s in plain if s in own or s in first_forms], own):
        pairs = [[a, b] for a, b in itertools.combinations(group, 2) if a[0].id != b[0].id]
        if len(pairs) <= MAX_PAIRS:
            break
    return pairs[:MAX_PAIRS]


def _cases_in(answers: Answers) -> list[tuple[int, list[str]]]:
    """The size and the keys of each case's calls of the reference, the smallest first."""
    cases: dict[str, list[str]] = {}
    for key, (call, _) in answers.items():
        cases.setdefault(call.place.rpartition(" ")[0], []).append(key)
    sized = [
        (sum(len(json.dumps(freeze_result(answers[key][1], rough=True))) for key in keys), keys)
        for keys in cases.values()
    ]
    return sorted((case for case in sized if case[0] <= _MAX_CASE_BYTES), key=lambda case: case[0])


def _sheet(
    solutions: Solutions, pair: list[Single], answers: Answers, cases: list[tuple[int, list[str]]]
) -> Sheet | None:
    """None where one hides the other."""
    sources = solutions.sources
    for variant, _ in pair:
        sources = solutions.mistakes[variant.id].applied_to(sources, variant.form, variant.constant)
    both, shows = Solution(solutions.assignment, sources), [False, False]
    sheet: Sheet = {}
    telling: set[float] = set()
    showing = [[keys for _, keys in cases if _shows(single, keys)] for single in pair]
    for turn, both_cases in enumerate(itertools.zip_longest(*showing, fillvalue=[])):
        if turn >= _CASES_EACH and len(telling) >= _TELLING_NUMBERS:
            break
        for keys in (keys for keys in both_cases if not sheet.keys() >= set(keys)):
            results = {key: both(answers[key][0]) for key in keys}
            for result in results.values():
                if isinstance(result, Raised) and isinstance(result.error, CourseError):
                    raise result.error
            answered = {key: r for key, r in results.items() if isinstance(r, Returned)}
            for key, result in answered.items() if len(answered) == len(keys) else ():
                right = answers[key][1]
                is_right = agree(result, right, 1e-6)
                sheet[key] = None if is_right else freeze_result(result, rough=True)
                telling |= _telling(result.value) - _telling(right[0])
                for position, (_, alone) in enumerate(pair):
                    frozen = alone.get(key, NO_ANSWER)
                    single = right if frozen == NO_ANSWER else thaw_result(frozen)
                    shows[position] |= not agree(result, single, 1e-3)
    return sheet if all(shows) and any(sheet.values()) else None


def _shows(single: Single, keys: list[str]) -> bool:
    own = [single.sheet[key] for key in keys if key in single.sheet]
    return bool(own) and NO_ANSWER not in own


def _telling(value: Any) -> set[float]:
    """Its numbers, but for small whole ones, on which unrelated mistakes often agree."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return set().union(*map(_telling, value))
    is_number = isinstance(value, int | float) and abs(value) < math.inf
    return {round(value, 3)} - set(range(-20, 21)) if is_number else set()
