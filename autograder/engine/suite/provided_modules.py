"""Lets checks, recipes and the solution import an assignment's provided code, and find its data."""

import functools
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from autograder.course.layout import Assignment
from autograder.course.provided import folder_of, provided_paths
from autograder.errors import CourseError
from autograder.sandbox.packing import _find_class


class _Finder:
    """Lets this process import the provided modules of one assignment, and nothing beside them."""

    folder, modules = Path(), frozenset[str]()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(self.folder)]) if name in self.modules else None


@functools.cache
def _finder() -> _Finder:
    sys.meta_path.insert(0, finder := _Finder())
    return finder


def importable(assignment: Assignment) -> frozenset[str]:
    """The provided modules and packages, but for any that would hide one of the grader's own."""
    code = (name for name in provided_paths(assignment) if name.endswith(".py"))
    names = frozenset(name.partition("/")[0].removesuffix(".py") for name in code)
    return names - {*sys.stdlib_module_names, *assignment.manifest.packages, "autograder"}


def make_importable(assignment: Assignment) -> None:
    """In place of another assignment's, which may have the same names."""
    finder, folder, modules = _finder(), folder_of(assignment), importable(assignment)
    if (finder.folder, finder.modules) != (folder, modules):
        for name in [n for n in sys.modules if n.partition(".")[0] in finder.modules]:
            del sys.modules[name]
        _find_class.cache_clear()
        finder.folder, finder.modules = folder, modules


def provided_path(name: str) -> Path:
    """Where a check or a recipe finds a provided file, in the course and in the handout."""
    if not (path := _finder().folder / name).exists():
        raise CourseError(f"There is no {path}. Put it there, and list it under `provided`.")
    return path
