"""Draws a suite's cases: from the manifest's entries, the suite's own cases, and a seed."""

import contextlib
import functools
import json
import re
import runpy
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from autograder.authoring.domains import Kind, kinds_in
from autograder.course.layout import MANIFEST, Assignment, Phase
from autograder.course.manifest import OwnCases
from autograder.course.schema import parse
from autograder.engine.calls.context import Context
from autograder.engine.calls.proxies import REFERENCE
from autograder.engine.suite.case import Case
from autograder.engine.suite.dice import Dice, Redraw
from autograder.engine.suite.expect import NoAnswer
from autograder.engine.suite.record import Record
from autograder.engine.suite.solution import Solutions, fingerprint
from autograder.errors import CourseError
from autograder.files import digest

MAX_REDRAWS = 2000
# Edges may contradict each other or a recipe's wishes, so a case of a domain gets fewer draws.
POOL_REDRAWS, POOL_WISHES, POOL_OPTIONS = 12, 6, 4
MAX_COUNT = 1000
POOL = 60
_CASE_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,60}", re.ASCII)
_OWN_KEYS = ("kind", "name", "count", "dice")


class Entry(NamedTuple):
    case_set: str
    options: dict[str, Any]
    file: Path
    position: int

    def error(self, problem: object) -> CourseError:
        name = f" ({self.options['name']})" if "name" in self.options else ""
        return CourseError(
            f"{self.file}: `cases.{self.case_set}[{self.position}]`{name}: {problem}."
        )

    @property
    def domain(self) -> dict[str, Any]:
        """Empty for an entry that is listed. With other keys, `domain` is a recipe's option."""
        domain = self.options.get("domain")
        return domain if isinstance(domain, dict) and not self.given.keys() - {"domain"} else {}

    @property
    def given(self) -> dict[str, Any]:
        return {key: value for key, value in self.options.items() if key not in _OWN_KEYS}

    @property
    def kind(self) -> str:
        keys = ("kind", "name", "family")
        return str(next((self.options[key] for key in keys if self.options.get(key)), ""))

    @property
    def size(self) -> int:
        count = self.options.get("count", POOL if self.domain else 1)
        if type(count) is not int or not 1 <= count <= MAX_COUNT:
            raise self.error(f"count must be a whole number from 1 to {MAX_COUNT}")
        return count


class Choice(NamedTuple):
    """What the search kept of a set's pool. The public record holds it."""

    key: str  # changes when it should be searched again
    functions: list[str]
    seed: str
    picks: list[int]  # places in the pool


Choices = dict[str, Choice]


class Drawn(NamedTuple):
    case_set: str
    place: int
    edges: list[str]
    case: Case
    entry: dict[str, Any]  # which gives this very case in own_cases.yaml


class NoFairCase(CourseError):
    """Every draw was turned down by the recipe."""


def entries(assignment: Assignment, phase: Phase) -> list[Entry]:
    manifest = assignment.manifest
    sets = manifest.cases | (manifest.hidden_cases if phase == "hidden" else {})
    sources = [(assignment.folder / MANIFEST, sets)]
    if (own := assignment.suite(phase) / "own_cases.yaml").exists():
        sources.append((own, parse(own, OwnCases).cases))
    found = [
        Entry(case_set, options, file, index)
        for file, found in sources
        for case_set, listed in found.items()
        for index, options in enumerate(listed)
    ]
    for entry in found:
        is_shared = entry.file.name == MANIFEST and entry.case_set not in manifest.hidden_cases
        if entry.domain and not is_shared:
            raise entry.error(
                f"a domain serves both suites, so that no hidden kind of case is a surprise. Put "
                f"it under `cases` in {MANIFEST}, in a set that `hidden_cases` does not replace"
            )
    return found


def standing_choices(assignment: Assignment) -> Choices:
    with contextlib.suppress(CourseError, TypeError):
        stored = Record(assignment, "public").about("choices") or {}
        return {name: Choice(*fields) for name, fields in stored.items()}
    return {}


def recipes_fingerprint(assignment: Assignment, phase: Phase) -> str:
    """Changes whenever the same seed could give other cases."""
    wanted: list[Any] = [entry[:2] for entry in entries(assignment, phase)]
    if phase == "hidden":
        wanted += [(name, choice.picks) for name, choice in standing_choices(assignment).items()]
    recipes = fingerprint(list(assignment.folder.glob("recipes.py")))
    return digest((json.dumps(wanted, default=str) + recipes).encode())


def draw(
    assignment: Assignment, phase: Phase, seed: str, choices: Choices | None = None
) -> dict[str, list[Case]]:
    """The listed cases, then those chosen from domains: as found if public, or else afresh.

    Each entry has dice of its own, so that editing one leaves the others' cases alone.
    """
    wanted, recipes = entries(assignment, phase), Recipes(assignment)
    drawn: dict[str, list[Case]] = {entry.case_set: [] for entry in wanted}

    def add(entry: Entry, copy: int | None, kind: str, arguments: dict[str, Any]) -> None:
        name = None if entry.domain else entry.options.get("name")
        label = _name(entry, phase, name, copy, len(drawn[entry.case_set]))
        if any(case.name == label for others in drawn.values() for case in others):
            raise entry.error(f"another case is named {label}; choose another name")
        drawn[entry.case_set].append(Case(label, kind, arguments))

    for entry in wanted:
        for copy in range(0 if entry.domain else entry.size):
            source = f"{entry.case_set} {entry.file.name} {entry.position} {copy}"
            dice = Dice(f"{phase} {seed} {source}")
            if "dice" in entry.options:
                dice = _pool_dice(f"{entry.options['dice']}{f' {copy}' * bool(copy)}")
            arguments = recipes.arguments(entry, entry.given, dice)
            add(entry, copy if entry.size > 1 else None, entry.kind, arguments)
    for case_set, choice in (standing_choices(assignment) if choices is None else choices).items():
        pool = pool_of(assignment, case_set)
        for place in choice.picks:
            seeds = [f"{phase} {seed} {n}" for n in range(20)] if phase == "hidden" else []
            found = (recipes.of_kind(*pool[place], place, s) for s in [*seeds, choice.seed])
            if not (one := next(filter(None, found), None)):
                raise pool[place][0].error("it no longer gives its cases; run `regen --public`")
            add(pool[place][0], None, one.case.kind, one.case.arguments)
    return drawn


def pool_of(assignment: Assignment, case_set: str) -> list[tuple[Entry, Kind]]:
    """The kinds of case in the set's domains, which are the same for every seed."""
    pool = []
    for entry in entries(assignment, "public"):
        if entry.domain and entry.case_set == case_set:
            try:
                pool += [(entry, k) for k in kinds_in(entry.domain, entry.size, Dice(case_set))]
            except ValueError as error:
                raise entry.error(error) from error
    return pool


def edges_of(assignment: Assignment, case_set: str) -> list[str]:
    return list(dict.fromkeys(e for _, kind in pool_of(assignment, case_set) for e in kind.edges))


def draw_pool(assignment: Assignment, case_set: str, seed: str) -> list[Drawn]:
    recipes, pool = Recipes(assignment), pool_of(assignment, case_set)
    drawn = [recipes.of_kind(entry, kind, place, seed) for place, (entry, kind) in enumerate(pool)]
    if not any(drawn):
        raise pool[0][0].error("its recipe turns down every case of the domain; change one of them")
    return [one for one in drawn if one]


class Recipes:
    def __init__(self, assignment: Assignment) -> None:
        self.path, self.solutions = assignment.folder / "recipes.py", Solutions(assignment)

    @functools.cached_property
    def _functions(self) -> dict[str, Any]:
        try:
            return runpy.run_path(str(self.path))
        except Exception as error:
            raise CourseError(
                f"{self.path} cannot be loaded: {error}. Its functions draw `cases`."
            ) from error

    def arguments(
        self, entry: Entry, options: dict[str, Any], dice: Dice, redraws: int = MAX_REDRAWS
    ) -> dict[str, Any]:
        if not callable(recipe := self._functions.get(entry.case_set)):
            raise entry.error(f"{self.path} has no function {entry.case_set} to draw it")
        with Context(self.solutions.right, self.solutions.right):
            return _until_fair(entry, partial(recipe, dice, REFERENCE, **options), redraws)

    def of_kind(self, entry: Entry, kind: Kind | None, place: int, seed: str) -> Drawn | None:
        """A case of the domain's kind, or of a listed entry. None if no draw is fair."""
        label = ": ".join(filter(None, [entry.kind, kind and kind.name]))
        for attempt in range(POOL_OPTIONS):
            dice = "d" + digest(f"{seed} {entry.case_set} {place} {attempt}".encode())
            options = kind.draw(Dice(f"options {dice}")) if kind else entry.given
            try:
                arguments = self.arguments(entry, options, _pool_dice(dice), POOL_REDRAWS)
            except NoFairCase:
                continue
            except CourseError as error:
                raise CourseError(f"{error}\nIts options were {options}.") from error
            case = Case(f"{entry.case_set} {place}", label, arguments)  # no listed name has a space
            written = {"kind": label, "dice": dice} | options
            return Drawn(entry.case_set, place, kind.edges if kind else [], case, written)
        return None


def _pool_dice(seed: str) -> Dice:
    dice = Dice(seed)
    dice.wishes = POOL_WISHES
    return dice


def _name(entry: Entry, phase: Phase, name: Any, copy: int | None, position: int) -> str:
    if name is None:
        prefix = "hidden-" if phase == "hidden" else ""
        return f"{prefix}{entry.case_set.replace('_', '-')}-{position + 1}"
    if not _CASE_NAME.fullmatch(str(name)):
        raise entry.error("a name is made of letters, digits and hyphens")
    return str(name) if copy is None else f"{name}-{copy + 1}"


def _until_fair(entry: Entry, recipe: Callable[[], Any], redraws: int) -> dict[str, Any]:
    for _ in range(redraws):
        try:
            arguments = recipe()
        except (Redraw, NoAnswer) as unfair:
            reason = unfair
        except CourseError:
            raise
        except (ValueError, TypeError) as error:
            raise entry.error(re.sub(r"^[\w.<>]+\(\) ", "its recipe ", str(error))) from error
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            raise entry.error(f"{frame.filename}, line {frame.lineno} raised {error!r}") from error
        else:
            if not isinstance(arguments, dict):
                raise entry.error("its recipe must return a dict of arguments by name")
            return arguments
    problem = f"no fair case in {redraws} draws, because {reason}; change the entry"
    raise NoFairCase(entry.error(problem))
