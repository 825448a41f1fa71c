"""Sorts an existing autograder's files: the suite's, what students write, and what they are given.

Where it is in doubt, a file is not given.
"""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from autograder.engine.ported.plan import files_in
from autograder.errors import UsageError

Files = dict[str, bytes]
MARKER = re.compile(rb"(?im)^\s*#+\s*BEGIN[\s_-]*SOLUTION")
_HARNESS = {"run_tests.py", "run_autograder", "setup.sh", "requirements.txt", "autograder.zip"}
_MODULE = re.compile(r"[^\W\d]\w*\.py")


class Source(NamedTuple):
    """An existing autograder, as the command names it."""

    tests: Path
    solution: Path
    provided: list[str]


@dataclass
class Sorted:
    tests: Path  # the folder
    suite: Files  # by their paths from the folder above it
    solution: Files
    graded: list[str]  # these three are files of the solution
    provided: list[str]
    collected: list[str]


def sort_files(source: Source) -> Sorted:
    tests, home = _tests_folder(source), source.solution.resolve()
    solution = {
        file: content
        for file, content in files_in(home).items()
        if not (file in _HARNESS or re.fullmatch(r"test\w*\.py", file))
        and (tests == home or not (home / file).is_relative_to(tests))
    }
    beside = _files_beside(tests, home, solution)
    provided = _provided(source, solution, beside, tests.name)
    solution |= provided
    modules = [file for file in solution if _MODULE.fullmatch(file) and file not in provided]
    suite = _without_copies(beside, tests.name, solution, modules)
    text = text_of(suite)
    graded = [m for m in modules if _imports(text, m[:-3]) or re.search(rf"\b{m}\b", text)]
    for file in graded:  # which grows
        code = text_of({file: solution[file]})
        graded += [m for m in modules if m not in graded and _imports(code, m[:-3])]
    if not graded:
        raise UsageError(
            f"The tests in {source.tests} import no module of {source.solution}. "
            "Give --solution the folder that holds the .py files that students submit."
        )
    others = (file for file in solution if file not in [*provided, *modules] and "/" not in file)
    collected = [file for file in others if _names(text, file)]
    return Sorted(tests, suite, solution, graded, list(provided), collected)


def _tests_folder(source: Source) -> Path:
    for option, folder in (("--tests", source.tests), ("--solution", source.solution)):
        if not folder.is_dir():
            raise UsageError(f"{folder} is not a folder. Give {option} one.")
    for folder, pattern in ((source.tests, ""), (source.tests / "tests", ""), (source.tests, "*/")):
        if any(folder.glob(f"{pattern}test*.py")):
            return folder.resolve()
    raise UsageError(f"{source.tests} holds no test*.py. Give --tests the folder that does.")


def _files_beside(tests: Path, home: Path, solution: Files) -> Files:
    """The tests' folder, and what they or the solution name in the folder above it."""
    found = {f"{tests.name}/{f}": data for f, data in files_in(tests).items() if f not in _HARNESS}
    waiting = [p for p in sorted(tests.parent.iterdir()) if p.name not in {tests.name, *_HARNESS}]

    def is_named(path: Path, text: str) -> bool:
        if path.suffix == ".py" or any(path.glob("*.py")):
            return _imports(text, path.stem)
        return path != home and (_names_folder if path.is_dir() else _names)(text, path.name)

    while named := [path for path in waiting if is_named(path, text_of(found | solution))]:
        for path in named:
            waiting.remove(path)
            inner = files_in(path) if path.is_dir() else {"": path.read_bytes()}
            found |= {f"{path.name}/{file}".rstrip("/"): data for file, data in inner.items()}
    return found


def _without_copies(beside: Files, folder: str, solution: Files, modules: list[str]) -> Files:
    """A module with the name of a solution's is a submission that was once tried there.

    But where tests import both `agents` and `solution.agents`, the second is their reference.
    """

    def is_copy(file: str) -> bool:
        path, name = file.removeprefix(f"{folder}/"), posixpath.basename(file)
        if not file.endswith(".py") or (path not in solution and name not in modules):
            return False
        plainly = rf"(?m)(^|:)[ \t]*(from|import) +([\w., ]+, *)?{name[:-3]}\b"
        return path in solution or not re.search(plainly, text_of(beside))

    return {file: content for file, content in beside.items() if not is_copy(file)}


def _provided(source: Source, solution: Files, beside: Files, folder: str) -> Files:
    """What the solution needs and students do not write, by its path from the solution."""
    near = {file.removeprefix(f"{folder}/"): content for file, content in beside.items()}
    every, tests_text, found = near | solution, text_of(beside), Files()
    for entry in (Path(each).as_posix() for each in source.provided):
        if not (files := [f for f in every if f == entry or f.startswith(f"{entry}/")]):
            raise UsageError(
                f"There is no {entry} in {source.solution}. Give --provided a path from there."
            )
        found |= {file: every[file] for file in files}
    modules = list(filter(_MODULE.fullmatch, solution))
    marked = [file for file in modules if MARKER.search(solution[file])]
    copies = [file for file in modules if near.get(file) == solution[file]]

    def is_given(file: str, text: str) -> bool:
        top, name = file.partition("/")[0], posixpath.basename(file)
        if file in modules and marked:
            return file not in marked and _imports(text + tests_text, top[:-3])
        if file in modules:  # the old autograder has its own copy, but not of the whole solution
            return file in copies and copies != modules and _imports(text, top[:-3])
        if file.endswith(".py"):
            return _imports(text, top.removesuffix(".py"))
        in_named_folder = top != file and _names_folder(text, top) and name not in tests_text
        return in_named_folder or _names(text, name)

    while given := [f for f in every if f not in found and is_given(f, text_of(solution | found))]:
        found |= {file: every[file] for file in given}
    text = text_of(solution)
    return {f"{folder}/{f}" if _names(text, f"{folder}/{f}") else f: found[f] for f in found}


def text_of(files: Files) -> str:
    return "\n".join(files[f].decode("utf-8-sig", "replace") for f in files if f.endswith(".py"))


def _imports(text: str, module: str) -> bool:
    name = re.escape(module)
    forms = [
        rf"(^|[:;])[ \t]*(from|import) +([\w.]+\.|[\w., ]+, *)?{name}\b",
        rf"^[ \t]*from +[\w.]+ +import +{name}\s*(as\b|$)",
        *[rf"""["']{name}["']"""] * bool(re.search(r"import_module|__import__", text)),
    ]
    return bool(re.search("|".join(forms), text, re.MULTILINE))


def _names(text: str, file: str) -> bool:
    return bool(re.search(rf"""["'/]{re.escape(file)}["']""", text))


def _names_folder(text: str, folder: str) -> bool:
    """As a part of a path, and not as any word."""
    name = re.escape(folder)
    joined = rf"""(join\(.*|Path\(|listdir\(|/ *)["']{name}["']"""
    return bool(re.search(rf"""["'/]{name}/|{joined}""", text))
