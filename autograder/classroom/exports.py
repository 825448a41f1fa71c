"""Finds the submissions in a Gradescope export, a Canvas download or a plain folder."""

import contextlib
import functools
import itertools
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from autograder.classroom.canvas import Upload, canvas_entries, uploads_in
from autograder.classroom.entries import Entry, Facts, one_line
from autograder.classroom.export_files import Item, OnDisk, is_code_name, open_export
from autograder.classroom.export_metadata import METADATA, described, read_metadata
from autograder.engine.submission.file_tree import FileTree, Refused
from autograder.errors import UsageError
from autograder.reporting.class_results import Student

MAX_NAME_BYTES = 200  # a submission's name is also that of a file
_MAX_WRAPPERS = 5
_SUBMISSION = re.compile(r"submission_\d+")
_MAX_LISTED = 20_000
_PAPERWORK = (".csv", ".json", ".md", ".tsv", ".txt", ".xlsx", ".yaml", ".yml")


class Export(NamedTuple):
    kind: str
    entries: list[Entry]
    warnings: list[str]


def read_export(path: Path, output: Path, required: Collection[str]) -> Export:
    """`required` names the assignment's files. No submission is read yet."""
    try:
        export = _export(path, output, required)
    except OSError as error:
        raise UsageError(
            f"Cannot read {error.filename or path}: {error.strerror or error}. "
            "Mend that, and run this again."
        ) from error
    if not export.entries:
        raise UsageError(
            f"There are no submissions in {path}. Give a Gradescope export, a Canvas download, "
            "or a folder with a folder or zip for each student."
        )
    taken: set[str] = set()
    for entry in export.entries:
        name = one_line(entry.name).replace("/", "_").lstrip(".") or "unnamed"
        name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
        entry.facts.name = entry.facts.listed_as = free_name(name, taken)
        entry.facts.export = one_line(str(path.resolve()))
    return export


def free_name(name: str, taken: set[str]) -> str:
    """Takes a name for a file, perhaps on a disk that ignores letter case."""
    names = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
    free = next(name for name in names if name.casefold() not in taken)
    taken.add(free.casefold())
    return free


def _export(path: Path, output: Path, required: Collection[str]) -> Export:
    top, warnings = open_export(path, output)
    items = _unwrapped(top, required).children()
    if _is_one_submission(items, required):
        raise UsageError(
            f"{path} is one submission, not a class. Grade it with `grade local`, "
            "or give the folder that holds a folder or zip for each student."
        )
    if metadata := next((item for item in items if item.name == METADATA), None):
        kind = "Gradescope export"
        entries, rest = _gradescope_entries(metadata, items)
    elif uploads := _canvas_uploads(items):
        kind, entries = "Canvas download", canvas_entries(uploads, items, required)
        sorted_out = {upload.name for upload in uploads}
        rest = [item for item in items if item.name not in sorted_out]
    else:
        kind, entries, rest = "folder of submissions", [], items
    is_alone = not entries and sum(not _is_paperwork(item) for item in rest) == 1
    for item in rest:
        if _is_paperwork(item):
            warnings.append(f"{item.name} is not a submission, and was left out.")
        elif _holds_a_class(item, required, is_alone):
            step = "Give" if isinstance(item, OnDisk) else f"Unpack {path}, and give"
            raise UsageError(
                f"{one_line(item.name)}, in {path}, holds a whole class and not one student's "
                f"work. {step} that as the export. "
                "Several exports can be graded into one -o, one after another."
            )
        else:
            owner = item.name if item.is_folder else PurePosixPath(item.name).stem
            entries.append(Entry(Facts(item.name, [Student(one_line(owner))]), item.tree))
    return Export(kind, entries, list(map(one_line, warnings)))


def _holds_a_class(item: Item, required: Collection[str], is_alone: bool) -> bool:
    paths = list(itertools.islice(_paths_in(item), _MAX_LISTED))
    tops = {path.parent for path in paths if path.name == METADATA}
    if any(_SUBMISSION.fullmatch(p.parent.name) and p.parent.parent in tops for p in paths):
        return True
    homes = {path.parent for path in paths if path.name in required}
    zips = {path for path in paths if path.suffix.lower() == ".zip"}
    work = [path.name for path in paths if is_code_name(path.name) or path in zips]
    uploads = [] if homes else uploads_in(work)
    if 2 * len(uploads) > len(work) and len({(u.student, u.user_id) for u in uploads}) > 1:
        return True
    # Among other students, several copies of the work are likelier to be one student's drafts.
    side_by_side = Counter(copy.parent for copy in homes | zips if copy.parent not in homes)
    return is_alone and not item.is_folder and max(side_by_side.values(), default=0) > 1


def _paths_in(item: Item, depth: int = 3) -> Iterator[PurePosixPath]:
    """Of the files near the top of a folder, or in a zip."""
    # What is wrong with one student's files is met again when they are graded, and told there.
    with contextlib.suppress(Exception):
        if item.is_folder:
            for child in item.children() if depth else ():
                yield PurePosixPath(child.name)
                yield from (child.name / path for path in _paths_in(child, depth - 1))
        elif _is_packed(item) and item.tree().openers:
            with item.open() as file:
                names = zipfile.ZipFile(file).namelist()
            yield from (PurePosixPath(name) for name in names if "__MACOSX" not in name)


def _is_paperwork(item: Item) -> bool:
    name = item.name.lower()
    return not item.is_folder and not is_code_name(name) and name.endswith(_PAPERWORK)


def _is_packed(item: Item) -> bool:
    return item.is_folder or item.name.lower().endswith(".zip")


def _canvas_uploads(items: list[Item]) -> list[Upload]:
    """Empty unless most names are Canvas's: a few may fit by chance."""
    uploads = uploads_in(item.name for item in items if not item.is_folder)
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
    unlisted = [name for name in present if _SUBMISSION.fullmatch(name)]
    entries = []
    for name in dict.fromkeys([*listed, *unlisted]):
        item = present.pop(name, None) or present.pop(f"{name}.zip", None)
        files = item.tree if item else functools.partial(_absent, name)
        entries.append(described(name, listed.get(name), files))
        entries[-1].facts.absent = item is None
    return entries, list(present.values())


def _absent(name: str) -> FileTree:
    raise Refused(f"The export lists {name}, but holds no files for it.")
