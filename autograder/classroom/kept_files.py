"""Reads a submission, and keeps a copy of what was read: for `grade local`, and for a regrade."""

import contextlib
import functools
import io
import itertools
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.classroom.export_files import is_code_name
from autograder.course.layout import Assignment
from autograder.engine.submission.file_tree import FileTree, Refused
from autograder.engine.submission.submission import Submission, gather
from autograder.files import digest

_FILES_TO_KNOW_IT_BY, _BYTES_TO_KNOW_IT_BY = 20, 20_000_000


@dataclass
class _WatchedTree(FileTree):
    contents: dict[PurePosixPath, bytes] = field(default_factory=dict)
    damaged: bool = False

    def read(self, path: PurePosixPath, limit: int) -> bytes:
        try:
            self.contents[path] = super().read(path, limit)
        except Refused as refusal:
            self.damaged |= refusal.__cause__ is not None  # and not just too large
            raise
        return self.contents[path]


@dataclass
class Reading:
    submission: Submission
    work: str  # see `fingerprint`
    contents: dict[PurePosixPath, bytes]
    rest: dict[str, Any]  # what else it takes to give the engine the same files again
    empty: bool = False
    damaged: bool = False  # perhaps in the download, and so not the student's doing

    def zipped(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for path, content in self.contents.items():
                archive.writestr(_name_in_zip(path), content)
        return packed.getvalue()


def read(files: Callable[[], FileTree], assignment: Assignment) -> Reading:
    """An OSError is the machine's failure, and is left to the caller."""
    try:
        found = files()
    except Refused as refusal:
        refused = Submission.refused(assignment, str(refusal))
        return Reading(refused, "none", {}, {"refusal": str(refusal)})
    tree = _WatchedTree(**vars(found))
    rest = {"paths": list(map(str, tree.openers)), "notes": list(tree.notes)}
    work = fingerprint(found)
    try:
        if not tree.openers:
            raise Refused(" ".join(tree.notes) or "The submission is empty.")
        submission = gather(tree, assignment)
    except Refused as refusal:
        submission = Submission.refused(assignment, str(refusal))
    blank = tree.contents and not any(content.strip() for content in tree.contents.values())
    empty = bool(blank) or not (tree.openers or tree.notes)
    return Reading(submission, work, tree.contents, rest, empty, tree.damaged)


def fingerprint(tree: FileTree) -> str:
    """Tells one version of a student's work from another, whatever the checks or the engine."""
    paths = sorted(tree.openers)
    code = (path for path in paths if is_code_name(path.name) or path.suffix.lower() == ".zip")
    digests = []
    for path in itertools.islice(code, _FILES_TO_KNOW_IT_BY):
        with contextlib.suppress(Refused):  # grading will tell of that
            digests.append(digest(tree.read(path, _BYTES_TO_KNOW_IT_BY)))
    return digest(repr((list(map(str, paths)), digests)).encode())


def copied_files(copy: Path, rest: dict[str, Any]) -> FileTree:
    """The tree that was read before. A file that was not read then is now a damaged one."""
    if "refusal" in rest:
        raise Refused(rest["refusal"])
    archive = zipfile.ZipFile(io.BytesIO(copy.read_bytes()))
    paths = map(PurePosixPath, rest["paths"])
    openers = {path: functools.partial(archive.open, _name_in_zip(path)) for path in paths}
    return FileTree(dict(openers), list(rest["notes"]))


def _name_in_zip(path: PurePosixPath) -> str:
    return str(path).encode(errors="replace").decode()
