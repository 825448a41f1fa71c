"""Chooses from the domains' pools the fewest cases that catch what the listed cases let through.

The work is bounded by counts, so that a seed gives the same choice on any machine.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from autograder.authoring.draw_cases import (
    Choice,
    Choices,
    Drawn,
    draw,
    draw_pool,
    edges_of,
    entries,
)
from autograder.authoring.gaps import Gaps, gaps_in
from autograder.authoring.reach import code_behind, parts_of
from autograder.authoring.trying import case_of, holding, trials_by_function
from autograder.course.layout import Assignment
from autograder.engine.suite.case import Case
from autograder.engine.suite.session import Session
from autograder.engine.suite.solution import Solutions
from autograder.errors import CourseError
from autograder.files import digest
from autograder.parallel import Progress, run_all
from autograder.sandbox.codecs import state_of

UNHIDDEN = 0.9  # of the mistakes that an edge catches by itself


class Searched(NamedTuple):
    choices: Choices
    notes: list[str]  # for the author


def search(
    assignment: Assignment,
    seed: str,
    standing: Choices,
    progress: Progress,
    again: Collection[str] = (),
) -> Searched:
    """Keeps each standing choice that is up to date, unless it serves a function in `again`."""
    sets = {entry.case_set for entry in entries(assignment, "public") if entry.domain}
    choices = {
        name: choice
        for name, choice in standing.items()
        if name in sets
        and choice.key == _key(assignment, name, choice.functions)
        and set(again).isdisjoint(choice.functions)
    }
    if not (stale := sorted(sets - choices.keys())):
        return Searched(choices, [])
    cases = draw(assignment, "public", f"{seed} 0", choices)
    pool = {d.case.name: d for name in stale for d in draw_pool(assignment, name, seed)}
    unlisted = {name for name in stale if not cases[name]}
    for drawn in pool.values():
        cases[drawn.case_set].append(drawn.case)
    found = _gaps(assignment, cases, pool, progress)
    unfair = {name: who for _, gaps in found.values() for name, who in gaps.unfair.items()}
    fair = [drawn for name, drawn in pool.items() if name not in unfair]
    catchers = [names - unfair.keys() for _, gaps in found.values() for names in gaps.catchers]
    power = sum((gaps.power for _, gaps in found.values()), Counter[str]())
    # A set that lists nothing needs an ordinary case too, for the student to start from.
    ordinary = [{d.case.name} for d in fair if d.case_set in unlisted and not d.edges]
    sizes = {name: len(state_of(drawn.case.arguments)) for name, drawn in pool.items()}
    chosen = fewest([*catchers, *_showing_each_edge(fair, power), *ordinary], sizes)
    notes = [
        f"Searched {len(pool)} cases of {', '.join(stale)}, and kept {len(chosen)}. They catch "
        f"{sum(map(bool, catchers))} mutants and mistakes that the listed cases miss."
    ]
    for case_set in stale:
        names = [name for name, drawn in pool.items() if drawn.case_set == case_set]
        functions = [f for f, (met, _) in found.items() if not met.isdisjoint(names)]
        if not functions:
            raise CourseError(
                f"{assignment.folder}: `cases.{case_set}` has a domain, but no public check takes "
                f'its cases. Put @cases("{case_set}") on one, or delete the domain.'
            )
        kept = sorted(chosen & set(names), key=lambda n: (bool(pool[n].edges), sizes[n], n))
        key, picks = _key(assignment, case_set, functions), [pool[name].place for name in kept]
        choices[case_set] = Choice(key, functions, seed, picks)
        notes += _left_out(case_set, [(pool[n].case.kind, unfair[n]) for n in names if n in unfair])
        shown = {edge for name in kept for edge in pool[name].edges}
        notes += [
            f"No fair case of {case_set} has the edge `{edge}`, so nothing checks it."
            for edge in edges_of(assignment, case_set)
            if edge not in shown
        ]
    return Searched(dict(sorted(choices.items())), notes)


def _gaps(
    assignment: Assignment, cases: dict[str, list[Case]], pool: Collection[str], progress: Progress
) -> dict[str, tuple[set[str], Gaps]]:
    """For each function that meets cases of the pool: their names, and what they can catch."""

    def work() -> dict[str, tuple[set[str], Gaps]]:
        trials, solutions = trials_by_function(session), Solutions(assignment)
        met = {f: set(map(case_of, found)).intersection(pool) for f, found in trials.items()}
        # The last functions tend to be the longest, and no core should be left waiting for one.
        functions = [function for function in reversed(trials) if met[function]]
        results = run_all(
            lambda f: gaps_in(solutions, f, trials[f], pool), functions, progress, "Searching"
        )
        return {f: (met[f], gaps) for f, gaps in zip(functions, results, strict=True)}

    with holding(assignment, "public", cases) as draft:
        session: Session[dict[str, tuple[set[str], Gaps]]] = Session(draft, ["public"])
        return session.host(work)


def _showing_each_edge(pool: list[Drawn], power: Counter[str]) -> Iterator[set[str]]:
    """One edge can hide another, as `no steps` hides any γ. Then the case catches less."""
    having = defaultdict(list)
    for drawn in pool:
        for edge in drawn.edges:
            having[drawn.case_set, edge].append(drawn)
    for found in having.values():
        alone = min(found, key=lambda drawn: len(drawn.edges)).case.name
        yield {d.case.name for d in found if power[d.case.name] >= UNHIDDEN * power[alone]}


def fewest(needs: Iterable[set[str]], sizes: dict[str, int]) -> set[str]:
    """A case from each need: the most useful first, and then without any that became needless."""
    needs = waiting = [need for need in needs if need]
    chosen: list[str] = []
    while waiting:
        uses = Counter(name for need in waiting for name in need)
        chosen.append(min((-count, sizes[name], name) for name, count in uses.items())[2])
        waiting = [need for need in waiting if chosen[-1] not in need]
    kept = set(chosen)
    for name in chosen:
        if all(need & (kept - {name}) for need in needs):
            kept.remove(name)
    return kept


def _left_out(case_set: str, unfair: list[tuple[str, str]]) -> list[str]:
    counts = Counter(who for _, who in unfair)
    examples = {who: kind for kind, who in reversed(unfair)}
    return [
        f"Left out {count} of {case_set} that {who} fails, such as `{examples[who]}`."
        for who, count in counts.items()
    ]


def _key(assignment: Assignment, case_set: str, functions: list[str]) -> str:
    """Of what a choice hangs on most: the set's entries, its recipe and the functions checked."""
    listed = [
        entry.options for entry in entries(assignment, "public") if entry.case_set == case_set
    ]
    recipes = (assignment.folder / "recipes.py").read_text("utf-8-sig", "replace")
    files = [parts_of(source) for source in Solutions(assignment).sources.values()]
    names = [function.partition(".")[0] for function in functions]  # a method by its class
    bodies = [parts[name].text for parts in files for name in names if name in parts]
    return digest(repr([listed, code_behind([case_set], [recipes]), bodies]).encode())
