"""Turns the tests that pytest collected into checks, and refuses a suite that is not sound."""

import functools
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real
from types import CodeType
from typing import Any
from unittest import TestCase

import pytest

from autograder.course.layout import MANIFEST, Assignment, Phase
from autograder.engine.report import Row, total
from autograder.engine.suite.solution import names_in
from autograder.errors import CourseError

VISIBILITIES = ("visible", "hidden", "after_due_date", "after_published")
_MARKS = ("weight", "number", "visibility", "tags", "hide_errors", "cases", "time_budget")


@dataclass(eq=False)
class Check:
    """One test function, with all its cases."""

    name: str
    test: Callable[..., Any]
    function: str
    phase: Phase
    weight: float
    visibility: str
    number: str = ""
    items: list[pytest.Function] = field(default_factory=list)

    def blank_row(self) -> Row:
        words = self.name.rpartition("::")[2].removeprefix("test_").replace("_", " ")
        title = (inspect.getdoc(self.test) or words).splitlines()[0].removesuffix(".")
        tags = list(self.mark("tags", ()))
        return Row(
            self.name, title, self.function, self.phase, self.number, self.visibility, tags,
            self.weight,
        )  # fmt: skip

    def mark(self, name: str, default: Any = None) -> Any:
        return getattr(self.test, f"__{name}__", default)

    @functools.cached_property
    def is_partial(self) -> bool:
        return "set_score" in inspect.signature(self.test).parameters

    def take(self, name: str) -> Any:
        """What the check just set. The decorators keep it on whichever wrapper they made."""
        taken = None
        for layer in self.layers:
            if (value := vars(layer).pop(f"__{name}__", None)) is not None:
                # A copy made by `again` may be worth more or less than its original.
                full = layer.__weight__ if name == "score" else None
                rescale = full and full != self.weight and isinstance(value, Real)
                taken = value / full * self.weight if rescale else value
        return taken

    @functools.cached_property
    def layers(self) -> list[Any]:
        """Its decorators' wrappers, from the outside in, and last the function as written."""
        layers: list[Any] = []
        layer: Any = self.test
        while inspect.isfunction(layer):
            layers.append(layer)
            layer = getattr(layer, "__wrapped__", None)
        return layers


def checks_from(assignment: Assignment, phases: list[Phase], items: list[Any]) -> list[Check]:
    """In the order of the manifest's functions, the public suite first."""
    found: dict[str, Check] = {}
    for item in items:
        if not isinstance(item, pytest.Function):
            raise CourseError(f"{item.path}: {item.name} is not a test function. Make it one.")
        inside = item.path.relative_to(assignment.folder)
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        name = "::".join([inside.as_posix(), *classes, item.originalname])
        if name not in found:
            if problem := _misuse(item):
                raise CourseError(f"{assignment.folder / name}: {problem}.")
            suite: Phase = "public" if inside.parts[0] == "public" else "hidden"
            found[name] = _check(assignment, name, item.function, suite)
        found[name].items.append(item)
    functions = assignment.manifest.functions
    checks = sorted(
        found.values(), key=lambda c: (c.phase != "public", functions.index(c.function))
    )
    for position, function in enumerate(functions, 1):
        for count, check in enumerate((c for c in checks if c.function == function), 1):
            check.number = check.mark("number", f"{position}.{count}")
    for phase in phases:
        require_points(assignment, phase, [check for check in checks if check.phase == phase])
    return checks


def _misuse(item: pytest.Function) -> str | None:
    """What would make a check pass unrun, or lose one of its decorators in silence."""
    body = inspect.unwrap(item.function)
    if inspect.isasyncgenfunction(body) or inspect.iscoroutinefunction(body):
        return "a check cannot be async. Make it a plain function"
    if inspect.isgeneratorfunction(body):
        return "a check cannot yield. Use @pytest.mark.parametrize"
    for mark in _MARKS:
        if hasattr(item.cls, f"__{mark}__"):
            return f"@{mark} has no effect on its class. Put it on each method"
    if item.cls and issubclass(item.cls, TestCase) and hasattr(item.function, "__cases__"):
        return "a unittest method cannot take @cases. Make it a function, or drop TestCase"
    if getattr(item.function, "__leaderboard_sort_order__", "asc") not in ("asc", "desc"):
        return "a leaderboard's order is 'asc' or 'desc'. Use one of them"
    if not all(isinstance(tag, str) for tag in getattr(item.function, "__tags__", ())):
        return 'tags are texts. Write them as in @tags("first", "second")'
    return None


def _check(assignment: Assignment, name: str, test: Any, phase: Phase) -> Check:
    def broken(problem: str) -> CourseError:
        return CourseError(f"{assignment.folder / name}: {problem}.")

    weight: Any = getattr(test, "__weight__", None)
    if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
        raise broken("it needs a weight of 0 or more. Put @weight(points) above it")
    default = "visible" if phase == "public" else "after_published"
    visibility = getattr(test, "__visibility__", default)
    if visibility not in VISIBILITIES:
        raise broken(f"{visibility!r} is not a visibility. Use one of {', '.join(VISIBILITIES)}")
    if phase == "hidden" and visibility == "visible":
        raise broken("a hidden check cannot be visible. Move it to public/, or drop @visibility")
    functions = assignment.manifest.functions
    tagged = [f for f in functions if f in getattr(test, "__tags__", ())]
    named = _named_in(inspect.unwrap(test).__code__, functions)
    candidates = tagged or _called_on_student(test, named) or named or functions
    if len(candidates) != 1:
        raise broken(
            f"it is not clear which function it checks. Say so with @tags({candidates[0]!r})"
        )
    return Check(name, test, candidates[0], phase, float(weight), visibility)


def _named_in(code: CodeType, functions: list[str]) -> list[str]:
    """Of `Agent` and `Agent.update`, a check that names both is the method's."""
    words = {*names_in(code), *(each for each in code.co_consts if isinstance(each, str))}
    whole = [f for f in functions if f in words or words.issuperset(f.split("."))]
    by_last = [f for f in functions if f.rpartition(".")[2] in words and not f.endswith(".py")]
    methods = [f for f in whole if "." in f] or [f for f in by_last if "." in f]
    return methods or whole


def _called_on_student(test: Any, named: list[str]) -> list[str]:
    if len(named) < 2:
        return named
    import dis

    steps = list(dis.get_instructions(inspect.unwrap(test)))
    attributes = {
        step.argval
        for before, step in zip(steps, steps[1:], strict=False)  # noqa: RUF007
        # Newer Pythons load two variables in one step.
        if (before.argval[-1:] if isinstance(before.argval, tuple) else (before.argval,))
        == ("student",)
    }
    return [function for function in named if function in attributes]


def require_points(assignment: Assignment, phase: Phase, checks: list[Check]) -> None:
    declared = getattr(assignment.manifest.points, phase)
    manifest = assignment.folder / MANIFEST
    if not checks and (declared or phase == "public") and not assignment.manifest.ported:
        otherwise = f", or set `points.hidden` to 0 in {manifest}" if phase == "hidden" else ""
        raise CourseError(
            f"{assignment.suite(phase)} holds no checks. "
            f"Add a test_*.py file with a test_* function{otherwise}."
        )
    if (weights := total(check.weight for check in checks)) != round(declared, 6):
        found = ", ".join(f"{c.name.rpartition('::')[2]} {c.weight:g}" for c in checks)
        raise CourseError(
            f"The weights in {assignment.suite(phase)} add up to {weights:g}, but `points.{phase}` "
            f"in {manifest} is {declared:g}. Change one of them.\nThe checks are: {found}."
        )
