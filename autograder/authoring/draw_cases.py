"""Draws a suite's cases: from the manifest's entries, the suite's own cases, and a seed."""

import json
import re
import runpy
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from autograder.course.layout import MANIFEST, Assignment, Phase
from autograder.course.manifest import OwnCases
from autograder.course.schema import parse
from autograder.engine.calls.context import Context
from autograder.engine.calls.proxies import REFERENCE
from autograder.engine.suite.case import Case
from autograder.engine.suite.dice import Dice, Redraw
from autograder.engine.suite.expect import NoAnswer
from autograder.engine.suite.solution import Solutions, fingerprint
from autograder.errors import CourseError
from autograder.files import digest

MAX_REDRAWS = 2000
MAX_COUNT = 1000
_CASE_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,60}", re.ASCII)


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


def entries(assignment: Assignment, phase: Phase) -> list[Entry]:
    manifest = assignment.manifest
    sets = manifest.cases | (manifest.hidden_cases if phase == "hidden" else {})
    sources = [(assignment.folder / MANIFEST, sets)]
    if (own := assignment.suite(phase) / "own_cases.yaml").exists():
        sources.append((own, parse(own, OwnCases).cases))
    return [
        Entry(case_set, options, file, index)
        for file, found in sources
        for case_set, listed in found.items()
        for index, options in enumerate(listed)
    ]


def recipes_fingerprint(assignment: Assignment, phase: Phase) -> str:
    """Changes whenever the same seed could give other cases."""
    wanted = json.dumps([entry[:2] for entry in entries(assignment, phase)], default=str)
    return digest((wanted + fingerprint(list(assignment.folder.glob("recipes.py")))).encode())


def draw(assignment: Assignment, phase: Phase, seed: str) -> dict[str, list[Case]]:
    """Each entry has dice of its own, so that editing one leaves the others' cases alone."""
    right = Solutions(assignment).right
    wanted = entries(assignment, phase)
    recipes = _recipes(assignment) if wanted else {}
    drawn: dict[str, list[Case]] = {}
    for entry in wanted:
        options = dict(entry.options)
        kind, name, count = (
            options.pop("kind", None),
            options.pop("name", None),
            options.pop("count", 1),
        )
        if type(count) is not int or not 1 <= count <= MAX_COUNT:
            raise entry.error(f"count must be a whole number from 1 to {MAX_COUNT}")
        if not callable(recipe := recipes.get(entry.case_set)):
            raise entry.error(
                f"{assignment.folder / 'recipes.py'} has no function {entry.case_set} to draw it"
            )
        cases = drawn.setdefault(entry.case_set, [])
        for copy in range(count):
            dice = Dice(
                f"{phase} {seed} {entry.case_set} {entry.file.name} {entry.position} {copy}"
            )
            with Context(right, right):
                arguments = _until_fair(entry, partial(recipe, dice, REFERENCE, **options))
            label = _name(entry, phase, name, copy if count > 1 else None, len(cases))
            if any(case.name == label for others in drawn.values() for case in others):
                raise entry.error(f"another case is named {label}; choose another name")
            cases.append(Case(label, str(kind or name or options.get("family", "")), arguments))
    return drawn


def _name(entry: Entry, phase: Phase, name: Any, copy: int | None, position: int) -> str:
    if name is None:
        prefix = "hidden-" if phase == "hidden" else ""
        return f"{prefix}{entry.case_set.replace('_', '-')}-{position + 1}"
    if not _CASE_NAME.fullmatch(str(name)):
        raise entry.error("a name is made of letters, digits and hyphens")
    return str(name) if copy is None else f"{name}-{copy + 1}"


def _until_fair(entry: Entry, recipe: Callable[[], Any]) -> dict[str, Any]:
    for _ in range(MAX_REDRAWS):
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
    raise entry.error(f"no fair case in {MAX_REDRAWS} draws, because {reason}; change the entry")


def _recipes(assignment: Assignment) -> dict[str, Any]:
    path = assignment.folder / "recipes.py"
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        raise CourseError(
            f"{path} cannot be loaded: {error}. Its functions draw `cases`."
        ) from error
