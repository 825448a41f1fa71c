"""Lets suites run under plain `pytest`. Inert, and light, until a suite is collected."""

from pathlib import Path

import pytest


def _assignment_of(path: Path) -> Path | None:
    for folder in path.parents:
        if folder.name in ("public", "hidden") and (folder.parent / "assignment.yaml").exists():
            return folder.parent
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> None:
    plugins = parent.config.pluginmanager
    if not plugins.has_plugin("bellmark-suite") and _assignment_of(file_path):
        from autograder.engine.suite.plugin import SuitePlugin

        plugins.register(SuitePlugin(), "bellmark-suite")


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.File | None:
    """A student's code, and a ported suite, are left to the grader, which confines them."""
    if folder := _assignment_of(module_path):
        from autograder.course.layout import load_assignment
        from autograder.errors import UsageError

        try:
            assignment = load_assignment(folder.name, folder)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None
        if assignment.manifest.ported or not assignment.solution.is_dir():
            from autograder.cli.pytest_items import GradedFile

            return GradedFile.from_parent(parent, path=module_path, assignment=assignment)
    return None
