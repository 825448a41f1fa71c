"""Checks as plain `pytest` shows them when the grader runs them: one item for each row."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from autograder.cli.work import Work
from autograder.course.layout import Assignment
from autograder.engine.grader import with_grader
from autograder.engine.report import Report, Row
from autograder.errors import UsageError
from autograder.reporting.feedback import as_text, blocks_for

_GRADINGS = pytest.StashKey[dict[Path, "_Grading"]]()


class _Grading:
    """Of the solution in a course, and of the student's code in a handout."""

    def __init__(self, assignment: Assignment, session: pytest.Session) -> None:
        self.assignment, self._session = assignment, session
        self._is_staffs = assignment.solution.is_dir()
        checks = with_grader(assignment, lambda g: g.session.checks, hidden=self._is_staffs)
        self.rows = [check.blank_row() for check in checks]

    @functools.cached_property
    def report(self) -> Report:
        """For the functions of the items that were selected."""
        items = [item for item in self._session.items if getattr(item, "grading", None) is self]
        functions = list({vars(item)["row"].function for item in items})
        given = self.assignment.solution if self._is_staffs else None
        work = Work(self.assignment, given, functions)
        return with_grader(
            self.assignment, lambda grader: work.grade(grader, work.read()), hidden=self._is_staffs
        )


class GradedFile(pytest.File):
    def __init__(self, *, assignment: Assignment, **details: Any) -> None:
        super().__init__(**details)
        self.assignment = assignment

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        gradings, folder = self.config.stash.setdefault(_GRADINGS, {}), self.assignment.folder
        try:
            grading = gradings.get(folder) or _Grading(self.assignment, self.session)
        except UsageError as error:
            raise self.CollectError(str(error)) from None
        gradings[folder] = grading
        parts = self.path.relative_to(folder).parts
        path = "/".join(parts[1:] if self.assignment.manifest.ported else parts)
        rows = [row for row in grading.rows if row.name.startswith(f"{path}::")]
        return _children(self, grading, rows, 1)


class _Class(pytest.Collector):
    def __init__(self, *, inner: tuple[_Grading, list[Row], int], **details: Any) -> None:
        super().__init__(**details)
        self._inner = inner

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        return _children(self, *self._inner)


def _children(
    parent: pytest.Collector, grading: _Grading, rows: list[Row], depth: int
) -> Iterator[pytest.Item | pytest.Collector]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.name.split("::")[depth], []).append(row)
    for name, group in groups.items():
        if group[0].name.count("::") == depth:
            yield _Item.from_parent(parent, name=name, grading=grading, row=group[0])
        else:
            yield _Class.from_parent(parent, name=name, inner=(grading, group, depth + 1))


class _Item(pytest.Item):
    def __init__(self, *, grading: _Grading, row: Row, **details: Any) -> None:
        super().__init__(**details)
        self.grading, self.row = grading, row
        self.extra_keyword_matches.add(row.function)  # for -k

    def runtest(self) -> None:
        try:
            report = self.grading.report
        except UsageError as error:
            pytest.exit(str(error), 2)
        row = next(row for row in report.rows if row.name == self.row.name)
        if not row.passed:
            notes = "".join(f"\n\nNote: {note}" for note in report.notes)
            text = f"{row.title}\n\n{as_text(blocks_for(row, report))}{notes}"
            pytest.fail(text, pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"{self.row.function}: {self.name}"
