"""Python's own search for modules: held to the permitted packages, and lenient once it fails."""

import importlib
import inspect
import linecache
import os
import re
import sys
from collections.abc import Callable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import FrameType, ModuleType
from typing import Any

from autograder.sandbox.protocol import Files

_PARENT = "submission"  # lets `from . import helpers` work in a file that is in no package


class Finder(PathFinder):
    def __init__(self, sent: Files, root: str, loader: Callable[[str, str], Loader]) -> None:
        self.root, self._loader, self._packages = root, loader, sent.packages
        self._libraries = list(sys.path)
        self.graded = {  # perhaps under other names, as in "q_learning (1).py"
            file.removesuffix(".py"): self.full(path)
            for file, path in sent.paths.items()
            if path not in sent.notebooks
        }
        self.cells = {cell.label for cells in sent.notebooks.values() for cell in cells}
        self._scripts = sent.scripts
        self._adopted: set[str] = set()  # files that are given a parent package

    def full(self, path: str) -> str:
        return os.path.join(self.root, *path.split("/"))

    def is_own(self, filename: str) -> bool:
        return filename.startswith(self.root) or filename in self.cells

    def find_spec(  # type: ignore[override]
        self, name: str, path: Any = None, target: Any = None
    ) -> ModuleSpec | None:
        is_library = name in sys.stdlib_module_names or name in self._packages
        if is_library and not self._asked_by_submission():
            path = self._libraries  # a file of the submission may share a library's name
        elif file := self.graded.get(name):
            return spec_from_file_location(name, file, loader=self._loader(name, file))
        if not (spec := PathFinder.find_spec(name, path, target)):
            return None
        place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
        if self.is_own(place := os.path.abspath(place)):
            if type(spec.loader) is SourceFileLoader:
                spec.loader = self._loader(name, place)
        elif path is None and not is_library and self._asked_by_submission():
            return None  # as on Gradescope, where it is not installed
        return spec

    def _asked_by_submission(self) -> bool:
        """A permitted package may import what it likes."""
        frame = inspect.currentframe()
        while frame and (
            frame.f_globals is globals() or str(frame.f_globals.get("__name__")).startswith(
                ("importlib", "_frozen_importlib")
            )
        ):  # fmt: skip
            frame = frame.f_back
        filename = frame.f_code.co_filename if frame else ""
        return self.is_own(filename) or filename == "<string>"

    def why_absent(self, name: str) -> str:
        packages = [package for package in self._packages if "." not in package]
        allowed = " and ".join([*packages, "the standard library"])
        is_library = name.partition(".")[0] in {*sys.stdlib_module_names, *self._packages}
        text = f"{name} is not among your files, and this assignment allows only {allowed}."
        return "" if is_library else text

    def look_further(self, error: ImportError, frame: FrameType, line: int) -> bool:
        """After an import failed, as one that an editor wrote may. Whether it could work now."""
        importlib.invalidate_caches()
        filename = frame.f_code.co_filename
        if "no known parent package" in str(error) and filename not in self._adopted:
            self._adopted.add(filename)
            self.adopt(filename, frame.f_globals)
            return True
        if not isinstance(error, ModuleNotFoundError) or not error.name:
            return False
        homes = self._homes()
        if error.name in homes and homes[error.name] not in sys.path:
            sys.path.append(homes[error.name])
            return True
        # As in `from student.mdp.helpers import rate`, with only helpers.py sent.
        later = re.findall(r"\w+", linecache.getline(filename, line).partition(error.name)[2])
        if error.name not in sys.modules and not homes.keys().isdisjoint(later):
            self._add_package(error.name)
            return True
        return False

    def adopt(self, filename: str, names: dict[str, Any]) -> None:
        if filename in self._adopted and not names.get("__package__"):
            self._add_package(_PARENT)
            names.update(__package__=_PARENT, __spec__=None)

    def _homes(self) -> dict[str, str]:
        """The folder that holds each module and package. The working folder's come first."""
        homes: dict[str, str] = {}
        for path in sorted(self._scripts, key=lambda p: len(os.path.relpath(self.full(p)))):
            parts = path.removesuffix(".py").split("/")
            for depth, name in enumerate(parts):
                homes.setdefault(name, os.path.normpath(self.full("/".join(parts[:depth]))))
        return homes

    def _add_package(self, name: str) -> None:
        package = sys.modules.setdefault(name, ModuleType(name))
        package.__path__ = list(dict.fromkeys([os.getcwd(), *self._homes().values()]))
