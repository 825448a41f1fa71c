"""Turns a folder, a zip, a file or a kernel's cells into a submission."""

import io
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path, PurePosixPath

from autograder.course.layout import Assignment
from autograder.engine.attachments import named_files, read_attachments
from autograder.engine.helpers import add_helpers
from autograder.engine.submission.choosing import Chooser
from autograder.engine.submission.code_files import CodeFiles, Sources, is_code
from autograder.engine.submission.file_tree import (
    MAX_ZIP_BYTES,
    FileTree,
    Refused,
    folder_tree,
    zip_tree,
)
from autograder.engine.text import listing
from autograder.errors import UsageError
from autograder.sandbox.protocol import Source


@dataclass
class Submission:
    """Its code, and the files that the code names. Nothing in it is on the grader's import path."""

    modules: dict[str, Sources] = field(default_factory=dict)
    paths: dict[str, str] = field(default_factory=dict)  # required file to where it was found
    problems: dict[str, str] = field(default_factory=dict)  # required file to why it was not
    notes: list[str] = field(default_factory=list)
    attachments: dict[str, bytes] = field(default_factory=dict)
    skips_experiments: bool = False  # from the start, and not only once one has been slow

    @classmethod
    def of_sources(cls, sources: dict[str, str]) -> "Submission":
        modules = {name: (Source(f"{name}.py", text.encode()),) for name, text in sources.items()}
        return cls(dict(modules))

    @classmethod
    def refused(cls, assignment: Assignment, reason: str) -> "Submission":
        return cls(problems=dict.fromkeys(assignment.manifest.files, reason))


def read_submission(path: Path, assignment: Assignment) -> Submission:
    """A folder, a zip, or one file with whatever it imports from beside it."""
    if not path.exists():
        raise UsageError(f"There is no {path}. Give a folder, a .py file, a notebook or a zip.")
    try:
        if path.is_dir():
            return gather(folder_tree(path), assignment)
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
    chosen = {}
    for file in assignment.manifest.files:
        try:
            path = chooser.choose(file)
            submission.modules[file.removesuffix(".py")] = code.sources(path)
            submission.paths[file] = str(path)
            chosen[file] = path
        except Refused as refusal:
            submission.problems[file] = str(refusal)
    packages = assignment.manifest.packages
    for path in chosen.values():
        add_helpers(submission.modules, code.sources(path), path.parent, code, packages)
    named = named_files(tree, chain(*submission.modules.values()), chosen.values())
    if only is None:
        submission.attachments = read_attachments(tree, named)
    elif left_out := [str(path) for path in named if not is_code(path)]:
        # What lies beside a single file may be the grading person's own.
        tree.note(f"To let your code open {listing(left_out[:4])}, give their folder.")
    return submission


def submission_of_cells(cells: Sources, folder: Path, assignment: Assignment) -> Submission:
    """What a running kernel has been given, with what that imports from `folder`."""
    files = assignment.manifest.files
    submission = Submission(
        {file.removesuffix(".py"): cells for file in files},
        dict.fromkeys(files, "this notebook"),
        skips_experiments=True,
    )
    try:
        code = CodeFiles(folder_tree(folder, max_depth=1))
        add_helpers(submission.modules, cells, PurePosixPath(), code, assignment.manifest.packages)
        named = named_files(code.tree, chain(*submission.modules.values()), ())
        submission.attachments = read_attachments(code.tree, named)
    except Refused as refusal:
        submission.notes.append(f"No file beside the notebook could be imported. {refusal}")
    return submission


def _unwrapped(tree: FileTree) -> FileTree:
    """A folder that holds a zip and no code stands for that zip."""
    zips = [path for path in tree.openers if path.suffix.lower() == ".zip"]
    if not zips or any(map(is_code, tree.openers)):
        return tree
    if len(zips) > 1:
        raise Refused(f"There are several zips: {listing([str(z) for z in zips[:5]])}. Keep one.")
    return zip_tree(io.BytesIO(tree.read(zips[0], MAX_ZIP_BYTES)), str(zips[0]))
