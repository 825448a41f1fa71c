"""Finds the submissions in a Gradescope export, a Canvas download or a plain folder."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from autograder.classroom.canvas import Upload, canvas_entries, uploads_in
from autograder.classroom.entries import Entry, one_line
from autograder.classroom.export_files import Item, open_shelf
from autograder.classroom.export_metadata import METADATA, described, read_metadata
from autograder.engine.submission.file_tree import FileTree, Refused
from autograder.errors import UsageError
from autograder.reporting.class_results import Student

MAX_NAME_BYTES = 200  # a submission's name is also that of a file
_MAX_WRAPPERS = 5
_CODE = (".py", ".py.txt", ".ipynb")
_PAPERWORK = (".csv", ".json", ".md", ".tsv", ".txt", ".xlsx", ".yaml", ".yml")


class Export(NamedTuple):
    kind: str
    entries: list[Entry]
    warnings: list[str]


def read_export(path: Path, output: Path, required: Collection[str]) -> Export:
    """`required` names the assignment's files. No submission is opened yet."""
    top, warnings = open_shelf(path, output)
    try:
        items = _unwrapped(top, required).children()
        is_one = _is_one_submission(items, required)
    except OSError as error:
        raise UsageError(
            f"Cannot read {error.filename}: {error.strerror}. Check its permissions."
        ) from error
    if is_one:
        raise UsageError(
            f"{path} is one submission, not a class. Grade it with `grade local`, "
            "or give the folder that holds a folder or zip for each student."
        )
    if metadata := next((item for item in items if item.name == METADATA), None):
        kind = "Gradescope export"
        entries, rest = _gradescope_entries(metadata, items)
    elif uploads := _canvas_uploads(items):
        kind, entries = "Canvas download", canvas_entries(uploads, required)
        sorted_out = {upload.item.name for upload in uploads}
        rest = [item for item in items if item.name not in sorted_out]
    else:
        kind, entries, rest = "folder of submissions", [], items
    for item in rest:
        if _is_paperwork(item):
            warnings.append(f"{item.name} is not a submission, and was left out.")
        else:
            owner = item.name if item.is_folder else PurePosixPath(item.name).stem
            entries.append(Entry(item.name, [Student(one_line(owner))], item.tree))
    if not entries:
        raise UsageError(
            f"There are no submissions in {path}. Give a Gradescope export, a Canvas download, "
            "or a folder with a folder or zip for each student."
        )
    _give_usable_names(entries)
    _note_students_with_several(entries)
    return Export(kind, entries, list(map(one_line, warnings)))


def _is_code(item: Item) -> bool:
    return not item.is_folder and item.name.lower().endswith(_CODE)


def _is_paperwork(item: Item) -> bool:
    return not item.is_folder and not _is_code(item) and item.name.lower().endswith(_PAPERWORK)


def _is_packed(item: Item) -> bool:
    return item.is_folder or item.name.lower().endswith(".zip")


def _canvas_uploads(items: list[Item]) -> list[Upload]:
    """Empty unless most names are Canvas's: a few may fit by chance."""
    uploads = uploads_in(items)
    return uploads if 2 * len(uploads) >= sum(not _is_paperwork(item) for item in items) else []


def _is_one_submission(items: list[Item], required: Collection[str]) -> bool:
    """The assignment's files lie here, and are not strays among other students' folders."""

    def has_work(files: list[Item]) -> bool:
        return any(file.name in required for file in files)

    others = (i for i in items if _is_packed(i) and (not i.is_folder or has_work(i.children())))
    return has_work(items) and len(list(itertools.islice(others, 2))) < 2


def _unwrapped(top: Item, required: Collection[str]) -> Item:
    """The folder that holds the class. A lone folder may be that, or the only student's."""
    holder = folder = top
    for _ in range(_MAX_WRAPPERS):
        children = folder.children()
        if any(child.name == METADATA for child in children) or _canvas_uploads(children):
            return folder
        if _is_one_submission(children, required):
            break
        if folder.name == top.name:  # zipping a folder gives the zip its name
            holder = folder
        inside = [child for child in children if not _is_paperwork(child)]
        if len(inside) != 1 or not inside[0].is_folder:
            return folder if sum(map(_is_packed, inside)) > 1 else holder
        folder = inside[0]
    return holder


def _gradescope_entries(metadata: Item, items: list[Item]) -> tuple[list[Entry], list[Item]]:
    """Those that the metadata lists or should list, and the items left over."""
    listed = read_metadata(metadata)
    present = {item.name: item for item in items if item is not metadata}
    unlisted = [name for name in present if re.fullmatch(r"submission_\d+", name)]
    entries = []
    for name in dict.fromkeys([*listed, *unlisted]):
        item = present.pop(name, None) or present.pop(f"{name}.zip", None)
        files = item.tree if item else functools.partial(_absent, name)
        entries.append(described(name, listed.get(name), files))
        entries[-1].absent = item is None
    return entries, list(present.values())


def _absent(name: str) -> FileTree:
    raise Refused(f"The export lists {name}, but holds no files for it.")


def _give_usable_names(entries: list[Entry]) -> None:
    """Each becomes a file's name, perhaps on a disk that ignores letter case."""
    taken: set[str] = set()
    for entry in entries:
        name = one_line(entry.name).replace("/", "_").lstrip(".") or "unnamed"
        entry.name = name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
        copies = 1
        while entry.name.casefold() in taken:
            copies += 1
            entry.name = f"{name} ({copies})"
        taken.add(entry.name.casefold())


def _note_students_with_several(entries: list[Entry]) -> None:
    counts = Counter(student for entry in entries for student in set(entry.students))
    for entry in entries:
        for student in entry.students:
            if counts[student] > 1 and any(student):
                entry.notes.append(f"{student.label} has another submission in this export.")
