"""Turns a folder, a zip, a file or a kernel's cells into a submission."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.course.layout import Assignment
from autograder.engine.submission.choosing import Chooser
from autograder.engine.submission.code_files import CodeFiles, Sources, is_code, is_notebook
from autograder.engine.submission.file_tree import (
    MAX_ZIP_BYTES,
    FileTree,
    Refused,
    folder_tree,
    zip_tree,
)
from autograder.engine.text import listing
from autograder.errors import UsageError

MAX_FILE_BYTES = 20_000_000
MAX_SENT_BYTES = 50_000_000
MAX_SENT_FILES = 1500
# Gradescope or staff may have put these beside the code, with the hidden checks' feedback in them.
_WITHHELD = {"results.json", "metadata.yml", "submission_metadata.yml", "submission_metadata.json"}


@dataclass
class Submission:
    """Its files, which only a worker gets. Nothing in it is on the grader's import path."""

    files: dict[str, bytes] = field(default_factory=dict)  # by their paths
    paths: dict[str, str] = field(default_factory=dict)  # required file to where it was found
    notebooks: dict[str, Sources] = field(default_factory=dict)  # the cells of any among those
    problems: dict[str, str] = field(default_factory=dict)  # required file to why it was not found
    left_out: dict[str, str] = field(default_factory=dict)  # any other's name to why it was
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_sources(cls, sources: dict[str, str]) -> "Submission":
        files = {f"{name}.py": text.encode() for name, text in sources.items()}
        return cls(files, {file: file for file in files})

    @classmethod
    def refused(cls, assignment: Assignment, reason: str) -> "Submission":
        return cls(problems=dict.fromkeys(assignment.manifest.files, reason))


def read_submission(path: Path, assignment: Assignment, without: Iterable[Path] = ()) -> Submission:
    """A folder, a zip, or one file with the code beside it. `without` are files to pass over."""
    if not path.exists():
        raise UsageError(f"There is no {path}. Give a folder, a .py file, a notebook or a zip.")
    try:
        if path.is_dir():
            return gather(folder_tree(path, without=[*without, *assignment.secrets()]), assignment)
        if path.suffix.lower() == ".zip":
            return gather(zip_tree(path, path.name), assignment)
        tree = folder_tree(path.resolve().parent, max_depth=0)
        return gather(tree, assignment, only=PurePosixPath(path.resolve().name))
    except Refused as refusal:
        return Submission.refused(assignment, str(refusal))


def gather(tree: FileTree, assignment: Assignment, only: PurePosixPath | None = None) -> Submission:
    """Raises Refused if the submission as a whole is past a limit."""
    if only is None:
        tree = _unwrapped(tree)
    code = CodeFiles(tree)
    chooser = Chooser(code, assignment, only)
    submission = Submission(notes=tree.notes)
    for file, names in assignment.manifest.files.items():
        try:
            sources = code.sources(path := chooser.choose(file))
        except Refused as refusal:
            if names or chooser.has_any(file):  # or else the grader supplies it
                submission.problems[file] = str(refusal)
            continue
        submission.paths[file] = str(path)
        if is_notebook(path):
            submission.notebooks[str(path)], submission.files[str(path)] = sources, b"{}"
        else:
            submission.files[str(path)] = sources[0].code
    _add_other_files(submission, tree, code_alone=only is not None)
    sent = {path.name.lower() for path in tree.openers}
    for file in assignment.manifest.collected:
        if file.lower() not in sent:
            tree.note(f"{file} is not in the submission. Staff read it: add it, under that name.")
    return submission


def submission_of_cells(cells: Sources, folder: Path, assignment: Assignment) -> Submission:
    """What a running kernel has been given, with the files of its folder."""
    name = "this notebook"
    files = assignment.manifest.files
    apart = [file for file, names in files.items() if names in ([], [file])]
    submission = Submission({}, {file: name for file in files if file not in apart}, {name: cells})
    try:
        _add_other_files(submission, folder_tree(folder, 1, assignment.secrets()))
    except Refused as refusal:
        submission.notes.append(f"No file beside the notebook could be used. {refusal}")
    for file in apart:  # a script, or a file with nothing graded, has no cells
        if file in submission.files:
            submission.paths[file] = file
        elif files[file]:
            submission.problems[file] = f"{file} is not beside this notebook. Put it there."
    return submission


def _add_other_files(submission: Submission, tree: FileTree, code_alone: bool = False) -> None:
    """Code goes first, and then what lies nearest the top, for as long as there is room."""
    room = MAX_SENT_BYTES
    for path in sorted(tree.openers, key=lambda p: (p.suffix != ".py", len(p.parts), p)):
        if str(path) in submission.files or path.name in _WITHHELD:
            continue
        try:
            if code_alone and path.suffix != ".py":  # it may be the grading person's own
                raise Refused(f"To let your code open {path.name}, give its folder.")
            if room <= 0 or len(submission.files) >= MAX_SENT_FILES:
                raise Refused(
                    f"{path} was left out: the submission has more than {MAX_SENT_FILES:,} files, "
                    f"or {MAX_SENT_BYTES:,} bytes. Send only what your code needs."
                )
            room -= MAX_FILE_BYTES // 10  # what trying costs, if the file proves too large
            content = submission.files[str(path)] = tree.read(path, MAX_FILE_BYTES)
            room += MAX_FILE_BYTES // 10 - len(content)
        except Refused as refusal:
            submission.left_out[path.name] = str(refusal)


def _unwrapped(tree: FileTree) -> FileTree:
    """A folder that holds a zip and no code stands for that zip."""
    zips = [path for path in tree.openers if path.suffix.lower() == ".zip"]
    if not zips or any(map(is_code, tree.openers)):
        return tree
    if len(zips) > 1:
        raise Refused(f"There are several zips: {listing([str(z) for z in zips[:5]])}. Keep one.")
    return zip_tree(io.BytesIO(tree.read(zips[0], MAX_ZIP_BYTES)), str(zips[0]))
