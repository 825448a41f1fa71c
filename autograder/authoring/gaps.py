"""Finds the mistakes and mutants of one function that only cases of the pool can catch."""

import functools
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from autograder.authoring.slips import HOOK, Hook, Slip, hooked, other_defaults
from autograder.authoring.trying import case_of, error_of, passes, remembering, unfair_to
from autograder.engine.calls.result import Answerer
from autograder.engine.scoring import Trial
from autograder.engine.suite.solution import Solution, Solutions
from autograder.sandbox.edits import Mutant, mutants_of

SAMPLE = 16
MAX_TRIES = 8  # cases of the pool for one slip, of those in which it changes a value


class Gaps(NamedTuple):
    """Cases go by their names."""

    catchers: list[set[str]]  # for each suspect that passes the listed cases
    unfair: dict[str, str]  # with the right answer that fails each
    power: Counter[str]  # how many of a sample of plain mistakes each one catches


def gaps_in(
    solutions: Solutions, function: str, trials: list[Trial], pooled: Collection[str]
) -> Gaps:
    reference = remembering(solutions.right)
    listed = [trial for trial in trials if case_of(trial) not in pooled]
    pool = [trial for trial in trials if case_of(trial) in pooled]
    failing = unfair_to(solutions, function)
    unfair = {case_of(trial): who for trial in pool if (who := failing(trial, reference))}
    pool = [trial for trial in pool if case_of(trial) not in unfair]

    def catching(suspect: Solution) -> set[str]:
        return {case_of(trial) for trial in pool if not passes(trial, suspect, reference)}

    catchers, plain = [], []
    for suspect in _suspects(solutions, function):
        errors = (error_of(trial, suspect, reference) for trial in listed)
        if (error := next(filter(None, errors), None)) is None:
            catchers.append(catching(suspect))
        elif isinstance(error, AssertionError):  # one that crashes does so on any case
            plain.append(suspect)
    sample = plain[:: len(plain) // SAMPLE + 1]
    power = Counter(name for names in map(catching, sample) for name in names)
    return Gaps(catchers + _catchers_of_slips(solutions, reference, listed, pool), unfair, power)


def _catchers_of_slips(
    solutions: Solutions, reference: Answerer, listed: list[Trial], pool: list[Trial]
) -> list[set[str]]:
    hook = Hook()
    graded = hooked({module: solutions.sources[module] for module in solutions.graded})
    slipping = solutions.written_as(solutions.sources | graded).plugged({HOOK: hook})
    possible, visits = {}, {}
    for trial in [*listed, *pool]:
        hook.start()
        is_usable = passes(trial, slipping, reference)  # a check may be upset by the hooks
        possible[id(trial)], visits[id(trial)] = hook.possible if is_usable else set(), hook.visits

    def catches(trial: Trial, slip: Slip) -> bool:
        hook.start(slip, visits[id(trial)][slip.place])
        return not passes(trial, slipping, reference)

    def showing(slip: Slip, among: list[Trial]) -> list[Trial]:
        return [trial for trial in among if slip in possible[id(trial)]]

    listed = sorted(listed, key=lambda trial: visits[id(trial)].total())  # the cheapest first
    slips = sorted(set().union(*(possible[id(trial)] for trial in pool)))
    missed = [slip for slip in slips if not any(catches(t, slip) for t in showing(slip, listed))]
    # If each slip is tried first where most others show, the same few cases catch them all.
    showings = Counter(id(trial) for slip in missed for trial in showing(slip, pool))
    pool = sorted(pool, key=lambda trial: -showings[id(trial)])
    return [
        {case_of(trial) for trial in showing(slip, pool)[:MAX_TRIES] if catches(trial, slip)}
        for slip in missed
    ]


def _suspects(solutions: Solutions, function: str) -> Iterator[Solution]:
    for mistake in solutions.mistakes:
        variants = {v.form: v for v in solutions.variants(mistake, function) if not v.site}
        yield from map(solutions.build, variants.values())
    for module in solutions.graded:
        for mutant in _mutants(module, solutions.sources[module]):
            if mutant.function in solutions.reach(function):
                yield solutions.written_as(solutions.sources | {module: mutant.source})


@functools.cache
def _mutants(module: str, source: str) -> list[Mutant]:
    return list(mutants_of(module, source, other_defaults))
