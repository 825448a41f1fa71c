"""Turns the tests that pytest collected into checks, and refuses a suite that is not sound."""

import inspect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import pytest

from autograder.course.layout import Assignment, Phase
from autograder.engine.report import Row, total
from autograder.engine.solution import names_in
from autograder.errors import CourseError

VISIBILITIES = ("visible", "hidden", "after_due_date", "after_published")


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
        tags = [str(tag) for tag in self.mark("tags", ())]
        return Row(
            self.name, title, self.function, self.phase, self.number, self.visibility, tags,
            self.weight,
        )  # fmt: skip

    def mark(self, name: str, default: Any = None) -> Any:
        return getattr(self.test, f"__{name}__", default)

    @property
    def is_partial(self) -> bool:
        return any("set_score" in layer.__code__.co_freevars for layer in self._layers())

    def take(self, name: str) -> Any:
        """What the check just set. The decorators keep it on whichever wrapper they made."""
        values = [vars(layer).pop(f"__{name}__", None) for layer in self._layers()]
        return next((value for value in values if value is not None), None)

    def _layers(self) -> Iterator[Any]:
        layer: Any = self.test
        while inspect.isfunction(layer):
            yield layer
            layer = getattr(layer, "__wrapped__", None)


def checks_from(assignment: Assignment, phases: list[Phase], items: list[Any]) -> list[Check]:
    """In the order of the manifest's functions, the public suite first."""
    found: dict[str, Check] = {}
    for item in items:
        inside = item.path.relative_to(assignment.folder)
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        name = "::".join([inside.as_posix(), *classes, item.originalname])
        if name not in found:
            found[name] = _check(assignment, name, item.function, inside.parts[0])
        found[name].items.append(item)
    functions = assignment.manifest.functions
    checks = sorted(
        found.values(), key=lambda c: (c.phase != "public", functions.index(c.function))
    )
    for position, function in enumerate(functions, 1):
        for count, check in enumerate((c for c in checks if c.function == function), 1):
            check.number = check.mark("number", f"{position}.{count}")
    for phase in phases:
        _require_points(assignment, phase, [check for check in checks if check.phase == phase])
    return checks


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
    named = [f for f in functions if f in names_in(inspect.unwrap(test).__code__)]
    candidates = tagged or _called_on_student(test, named) or named or functions
    if len(candidates) != 1:
        raise broken(
            f"it is not clear which function it checks. Say so with @tags({candidates[0]!r})"
        )
    return Check(name, test, candidates[0], phase, float(weight), visibility)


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


def _require_points(assignment: Assignment, phase: Phase, checks: list[Check]) -> None:
    declared = getattr(assignment.manifest.points, phase)
    if not checks and (declared or phase == "public"):
        raise CourseError(
            f"{assignment.suite(phase)} holds no checks. Add a test_*.py file with at least one."
        )
    if (weights := total(check.weight for check in checks)) != round(declared, 6):
        raise CourseError(
            f"The weights in {assignment.suite(phase)} add up to {weights:g}, but `points.{phase}` "
            f"in {assignment.folder / 'assignment.yaml'} is {declared:g}. Change one of them."
        )
