"""Lets suites run under plain `pytest`. Inert, and light, until a suite is collected."""

from pathlib import Path

import pytest


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> None:
    plugins = parent.config.pluginmanager
    if not plugins.has_plugin("bellmark-suite") and any(
        folder.name in ("public", "hidden") and (folder.parent / "assignment.yaml").exists()
        for folder in file_path.parents
    ):
        from autograder.engine.suite.plugin import SuitePlugin

        plugins.register(SuitePlugin(), "bellmark-suite")
