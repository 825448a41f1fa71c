"""The pytest plugin that gives a check its `student`, its `reference` and its cases."""

import functools
import inspect
import sys
from collections.abc import Generator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any
from unittest import TestCase

import pytest

from autograder.course.layout import MANIFEST, PHASES, Assignment, Phase, load_assignment
from autograder.engine.calls.context import Context
from autograder.engine.calls.proxies import Proxy
from autograder.engine.suite.case import Case
from autograder.engine.suite.provided_modules import make_importable
from autograder.engine.suite.record import Record
from autograder.engine.suite.reference import Reference, as_student
from autograder.engine.suite.solution import Solutions
from autograder.errors import CourseError

OWN_FIXTURES = {"student", "reference", "set_score", "set_leaderboard_value"}
_PLUGIN = pytest.StashKey["SuitePlugin"]()


class Suite:
    """What the checks in one of an assignment's two folders draw on."""

    def __init__(self, assignment: Assignment, phase: Phase, solutions: Solutions | None) -> None:
        self.assignment, self.phase, self.solutions = assignment, phase, solutions
        make_importable(assignment)
        self.record = Record(assignment, phase)
        self.reference = Reference(self.record, solutions)
        self.fetched: dict[str, str] = self.record.about("fetched") or {}  # name to file
        if solutions and self.reference.in_doubt:
            self.fetched = solutions.fetched
        self.proxies = Proxy("student", self.fetched), Proxy("reference", self.fetched)

    def cases_for(self, test: Any, wanted: list[str]) -> list[Case]:
        """The sets named by @cases, or else the first set that has the most of `wanted`."""
        sets = getattr(test, "__cases__", None)
        if sets is None:
            if wanted and self.assignment.manifest.cases and not self.record.names("case"):
                raise self.record.error("has no cases")
            shared = {
                name: len(self.record.cases(name)[0].arguments.keys() & wanted)
                for name in (self.record.names("case") if wanted else [])
            }
            sets = [max(shared, key=shared.__getitem__)] if any(shared.values()) else []
        for name in sets:
            if not self.record.cases(name):
                raise self._no_cases(name, test)
        return [case for name in sets for case in self.record.cases(name)]

    def _no_cases(self, name: str, test: Any) -> CourseError:
        problem = f"has no cases in the set `{name}`, which {test.__name__} asks for"
        if name not in self.assignment.manifest.cases and self.solutions:
            problem += (
                f". Correct its @cases, or list the set under `cases` in "
                f"{self.assignment.folder / MANIFEST} and draw it"
            )
        return self.record.error(problem)


class SuitePlugin:
    """Under plain pytest the student is the solution, in this process, beside the debugger."""

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[_PLUGIN] = self
        config.pluginmanager.register(sys.modules[__name__])  # for the fixtures below
        config.addinivalue_line("markers", "bellmark_cases(cases): the cases that a test runs")

    def suite_at(self, path: Path) -> Suite | None:
        for folder in path.parents:
            if folder.name in PHASES and (folder.parent / MANIFEST).exists():
                return _suite(folder)
        return None

    def bundles(self, cases: list[Case], needs_fixtures: bool) -> list[list[Case]]:
        """The cases of each pytest item."""
        return [[case] for case in cases]

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module) and (suite := self.suite_at(collector.path)):
            make_importable(suite.assignment)

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if (suite := self.suite_at(metafunc.definition.path)) is None:
            return
        given = {*OWN_FIXTURES, "request"}
        for mark in metafunc.definition.iter_markers("parametrize"):
            names = mark.args[0] if mark.args else mark.kwargs["argnames"]
            given.update(names.replace(",", " ").split() if isinstance(names, str) else names)
        wanted = [name for name in metafunc.fixturenames if name not in given]
        if not (cases := suite.cases_for(metafunc.function, wanted)):
            return
        fields = [name for name in wanted if name in cases[0].arguments]
        if lacking := next((c for c in cases if not c.arguments.keys() >= set(fields)), None):
            raise CourseError(
                f"{metafunc.definition.path}::{metafunc.definition.name} takes "
                f"{', '.join(fields)}, but the case {lacking.name} has only "
                f"{', '.join(lacking.arguments)}. Mend its recipe."
            )
        parameters = inspect.signature(metafunc.function).parameters
        needs_fixtures = wanted != fields or not parameters.keys() >= set(fields)
        metafunc.parametrize(
            fields,
            [
                pytest.param(
                    *(bundle[0].arguments[name] for name in fields),
                    id=bundle[0].name,
                    marks=pytest.mark.bellmark_cases(bundle, fields),
                )
                for bundle in self.bundles(cases, needs_fixtures)
            ],
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        with self.context_for(item):
            return (yield)

    def context_for(self, item: pytest.Item) -> AbstractContextManager[Any]:
        if not (isinstance(item, pytest.Function) and (suite := self.suite_at(item.path))):
            return nullcontext()
        assert suite.solutions, "without the solution, the grader runs the checks"
        make_importable(suite.assignment)
        return Context(as_student(suite.solutions.right), suite.reference)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """unittest's methods take no fixtures, so they get self.student and self.reference."""
        owner: Any = getattr(item, "cls", None)
        if owner and TestCase in owner.__mro__ and (suite := self.suite_at(item.path)):
            owner.student, owner.reference = suite.proxies


@pytest.fixture(scope="module")
def student(request: pytest.FixtureRequest) -> Proxy:
    """The submission's functions."""
    return _suite_of(request).proxies[0]


@pytest.fixture(scope="module")
def reference(request: pytest.FixtureRequest) -> Proxy:
    """The solution's functions, and those of its oracles.py."""
    return _suite_of(request).proxies[1]


def _suite_of(request: pytest.FixtureRequest) -> Suite:
    if not (suite := request.config.stash[_PLUGIN].suite_at(request.path)):
        raise CourseError(f"{request.path} is in no assignment's public/ or hidden/ folder.")
    return suite


# The decorators pass the real ones. pytest only has to find something by these names.
@pytest.fixture
def set_score() -> None:
    """Passed by @partial_credit."""


@pytest.fixture
def set_leaderboard_value() -> None:
    """Passed by @leaderboard."""


@functools.cache
def _suite(folder: Path) -> Suite:
    assignment = load_assignment(folder.parent.name, folder)
    solutions = Solutions(assignment) if assignment.solution.is_dir() else None
    return Suite(assignment, "public" if folder.name == "public" else "hidden", solutions)
