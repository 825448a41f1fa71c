"""Zips that hold the same bytes whenever they hold the same files."""

import io
import zipfile
from collections.abc import Collection, Iterable
from pathlib import Path

from autograder.course.layout import PACKAGE, PACKAGED_COURSE, Assignment, Phase
from autograder.errors import CourseError, UsageError
from autograder.files import write_atomically

Files = dict[str, bytes]
_OURS = b"Made by Bellmark"
_SUFFIXES = {
    ".py", ".jsonl", ".json", ".yaml", ".csv", ".tsv", ".txt", ".md", ".npy", ".npz", ".png",
    ".jpg", ".svg", ".html", ".css", ".js", ".j2", ".jinja", ".typed",
}  # fmt: skip
_LEFTOVERS = ("~", "#", ".bak", ".orig", ".swp", ".pyc")  # of editors and tools


def files_under(folder: Path, prefix: str, leave_out: Collection[Path] = ()) -> Files:
    files: Files = {}
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        if path.name.startswith(".") or path.name == "__pycache__" or path in leave_out:
            continue
        if path.is_symlink() and not path.is_relative_to(PACKAGE):
            raise CourseError(f"{path} is a link, which could lead anywhere. Put a copy there.")
        if path.is_dir():
            files |= files_under(path, f"{prefix}/{path.name}", leave_out)
        elif not path.name.endswith(_LEFTOVERS):
            files[f"{prefix}/{path.name}"] = path.read_bytes()
    return files


def suite_files(assignment: Assignment, phases: Iterable[Phase], prefix: str) -> Files:
    """The suites, and the conftest.py that they share."""
    files = {f"{prefix}/{p.name}": p.read_bytes() for p in assignment.folder.glob("conftest.py")}
    for phase in phases:
        files |= files_under(assignment.suite(phase), f"{prefix}/{phase}")
    return files


def code_and_data(files: Files) -> Files:
    """What is safe to hand out: a stray archive could hold anything."""
    return {name: data for name, data in files.items() if Path(name).suffix.lower() in _SUFFIXES}


def engine_files() -> Files:
    return code_and_data(files_under(PACKAGE, "autograder", [PACKAGED_COURSE]))


def require_replaceable(path: Path) -> None:
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give -o the name of a zip file.")
    if path.is_file() and path.stat().st_size and not path.read_bytes().endswith(_OURS):
        raise UsageError(f"{path} exists, and Bellmark did not make it. Choose another name.")


def write_zip(path: Path, files: Files) -> None:
    """Files that begin with #! are made executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = _OURS
        for name, content in sorted(files.items()):
            member = zipfile.ZipInfo(name, date_time=(2020, 1, 1, 0, 0, 0))
            member.create_system = 3  # Unix, so that the mode counts
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=9)
    write_atomically(path, buffer.getvalue())
