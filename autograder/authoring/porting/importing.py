"""Writes a ported assignment: its files, a manifest that fits them, and its records."""

import ast
import contextlib
import math
import re
import sys
from collections.abc import Collection
from importlib.util import decode_source, find_spec
from pathlib import Path
from typing import Any

from autograder.authoring.porting.marking import marked
from autograder.authoring.porting.sorting import MARKER, Sorted, Source, sort_files, text_of
from autograder.authoring.porting.survey import survey
from autograder.authoring.regen import regenerate
from autograder.authoring.stubs import definitions_of
from autograder.course.cutting import cut
from autograder.course.layout import MANIFEST, Assignment, load_assignment
from autograder.course.manifest import FORMAT
from autograder.course.schema import to_yaml
from autograder.engine.report import total
from autograder.engine.suite.overrides import parse_file
from autograder.engine.suite.uses import imported_by
from autograder.files import write_atomically
from autograder.parallel import no_progress

_OURS = {"autograder", "gradescope_utils", "pytest"}
_DEFAULT_VISIBILITY = re.compile(r"""(?m)^[^#\n]*\bvisibility\s*=\s*["'](\w+)""")
_PATIENT_SECONDS = 60  # for a call, until it is known how long the solution takes
_README = """\
# {name}

Complete {files} in `student/{name}/`.

Run `grade local`, or `pytest`, to check your work with the visible tests.
"""


def port(course: Path, name: str, source: Source) -> None:
    """`course` is a stage. Raises a UsageError unless the solution passes every test, confined."""
    files, folder = sort_files(source), course / "assignments" / name
    variables = {
        name
        for file in files.graded
        for name, node in definitions_of(parse_file(source.solution / file)).items()
        if not hasattr(node, "name")
    }
    for file, content in files.suite.items():
        write_atomically(folder / "hidden" / file, content)
    listed = ", ".join(f"`{file}`" for file in files.graded)
    write_atomically(folder / "README.md", _README.format(name=name, files=listed))
    manifest = _first_manifest(name, files)
    used, found = set(re.findall(r"\w+", text_of(files.suite))), None
    while not found or not found.used & variables <= used:  # as by `getattr(answers, f"q{n}")`
        used |= found.used if found else set()
        manifest["files"] = _write_solution(course / "solution" / name, files, used)
        found = survey(_written(course, name, manifest))
    tests = found.plans["hidden"].tests
    for phase in manifest["points"]:
        points = total(
            t.weight for t in tests if (t.visibility == "visible") == (phase == "public")
        )
        manifest["points"][phase] = int(points) if points.is_integer() else points
    manifest["limits"] = {"cpu_seconds": max(3, math.ceil(found.seconds))}
    needed = {test.function for test in tests} | (variables & used) | set(files.graded)
    for names in manifest["files"].values():
        names[:] = filter(needed.__contains__, names)
    regenerate(_written(course, name, manifest), {}, no_progress, certify=False)


def _first_manifest(name: str, files: Sorted) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "title": name,
        "ported": {"tests": files.tests.name, "visibility": _default_visibility(files.tests)},
        "files": {},
        "provided": files.provided,
        "collected": files.collected,
        "points": {"public": 0, "hidden": 0},
        "packages": _packages(files),
        "limits": {"cpu_seconds": _PATIENT_SECONDS},
    }


def _written(course: Path, name: str, manifest: dict[str, Any]) -> Assignment:
    said = {key: value for key, value in manifest.items() if value != []}
    write_atomically(course / "assignments" / name / MANIFEST, to_yaml(said))
    return load_assignment(name, course)


def _write_solution(folder: Path, files: Sorted, used: Collection[str]) -> dict[str, list[str]]:
    """With markers. Returns each graded file's names that have something cut out of them."""
    graded: dict[str, list[str]] = {}
    for file, content in files.solution.items():
        write_atomically(folder / file, content)
    for file in files.graded:
        code = decode_source(files.solution[file])
        if not MARKER.search(files.solution[file]):
            write_atomically(folder / file, code := marked(code, used))
        taken = {name for names in graded.values() for name in names}
        graded[file] = [name for name in _names_cut(code, Path(file)) if name not in taken]
    return graded


def _names_cut(code: str, path: Path) -> list[str]:
    """Functions and classes first. A file that has none, and does something, is a script."""
    whole, left = definitions_of(tree := ast.parse(code)), {}
    names = [name for name in whole if not re.search(r"(^|\.)__\w+__$", name)]
    names.sort(key=lambda name: not hasattr(whole[name], "name"))
    defines = any(hasattr(node, "name") for node in whole.values())
    acts = (node for node in tree.body if isinstance(node, ast.Expr | ast.For | ast.While | ast.If))
    if not defines and any(isinstance(n, ast.Call) for node in acts for n in ast.walk(node)):
        return [path.name]
    with contextlib.suppress(SyntaxError):  # making the stubs will say so
        left = definitions_of(ast.parse(cut(code, path, names)))
    return [
        name for name in names if name in left and ast.dump(left[name]) != ast.dump(whole[name])
    ]


def _packages(files: Sorted) -> list[str]:
    """The tests' too, since Gradescope must install them, and their values may be arguments."""
    code = files.suite | {file: files.solution[file] for file in [*files.graded, *files.provided]}
    local = {Path(part).stem for file in code for part in file.split("/")}
    names: set[str] = set()
    for file in (file for file in code if file.endswith(".py")):
        with contextlib.suppress(SyntaxError, ValueError):
            names |= imported_by(ast.parse(code[file]))
    wanted = names - local - _OURS - set(sys.stdlib_module_names)
    installed = (name for name in wanted if (spec := find_spec(name)) and spec.origin)
    return sorted({"numpy", *installed})


def _default_visibility(tests: Path) -> str:
    """That which the suite's own runner gives to a test without @visibility."""
    for path in [*sorted(tests.glob("*.py")), *sorted(tests.parent.glob("*.py"))]:
        text = path.read_text("utf-8", "replace")
        if "JSONTestRunner(" in text and (found := _DEFAULT_VISIBILITY.search(text)):
            return found[1]
    return "visible"
