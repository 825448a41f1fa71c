"""Sorts the flat files of a Canvas download by student.

Canvas names each `<name>[_LATE]_<user id>_<attachment id>_<file name>`. It takes `_digits_` out of
the student's name, so the first two numbers are the ids, whatever the file's name starts with.
"""

import difflib
import functools
import io
import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.classroom.entries import Entry, Facts, one_line
from autograder.classroom.export_files import Item, is_code_name
from autograder.engine.submission.file_tree import MAX_ZIP_BYTES, FileTree, Refused, zip_tree
from autograder.reporting.class_results import Student

_ID = r"[1-9]\d{0,17}"
_ANONYMOUS = re.compile(
    rf"(?P<late>LATE_)?(?P<student>anon_[^_]+)(?P<user>)_(?:(?P<attachment>{_ID})_|"
    r"(?=(?:text|link)\.html$))(?P<file>.+)",
    re.DOTALL,
)
_NAMED = re.compile(
    # A group's name may end in a number, which is then not between two underscores.
    rf"(?P<student>\w*?(?:team|group)_\d{{1,2}}|(?:(?!_\d+_\d+_).)+?)(?P<late>_LATE)?"
    rf"_(?P<user>{_ID})_(?:(?P<attachment>{_ID})_|(?=(?:text|link)\.html$))(?P<file>.+)",
    re.DOTALL,
)
_YEAR_AND_MONTH_OR_DAY_AND_TIME = re.compile(r"20\d\d \d\d?|20\d\d[01]\d[0-3]\d \d{4}(\d\d)?")
_REUPLOAD_MARK = re.compile(r"-(\d{1,3}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=\.\w+$)")


class Upload(NamedTuple):
    name: str  # in the download
    student: str
    user_id: str  # empty under anonymous grading
    late: bool
    attachment: int
    file: str


def uploads_in(names: Iterable[str]) -> list[Upload]:
    """Empty unless these are the files of a Canvas download."""
    matches = (_ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name) for name in names)
    uploads = [
        Upload(m[0], m["student"], m["user"], bool(m["late"]), int(m["attachment"] or 0), m["file"])
        for m in matches
        if m
    ]
    return uploads if _numbers_are_ids(uploads) else []


def _numbers_are_ids(uploads: list[Upload]) -> bool:
    """Names such as ann_2025_11_hw.zip or hw_1_2_ann.zip fit the pattern by chance."""
    if all(
        _YEAR_AND_MONTH_OR_DAY_AND_TIME.fullmatch(f"{u.user_id} {u.attachment}") for u in uploads
    ):
        return False
    zips = [(u.student, u.user_id, u.attachment) for u in uploads if u.file.endswith(".zip")]
    names: dict[str, set[str]] = {}
    for upload in uploads:
        names.setdefault(upload.user_id or upload.student, set()).add(upload.student)
    # Canvas knows a student by one name at a time, but two downloads may have been put together.
    shared = sum(
        difflib.SequenceMatcher(None, min(theirs), max(theirs)).ratio() < 0.7
        for theirs in names.values()
    )
    return len(set(zips)) == len(zips) and 2 * shared < len(names)


def canvas_entries(
    uploads: list[Upload], items: list[Item], required: Collection[str]
) -> list[Entry]:
    by_name = {item.name: item for item in items}
    by_student: dict[tuple[str, str], list[Upload]] = {}
    for upload in sorted(uploads, key=lambda upload: upload.attachment, reverse=True):
        by_student.setdefault((upload.student, upload.user_id), []).append(upload)
    return [
        Entry(
            Facts(
                f"{name}_{user_id}" if user_id else name,
                [Student(one_line(name), sid=user_id, canvas_id=user_id)],
                marked_late=any(upload.late for upload in theirs),
                attachment=theirs[0].attachment,
            ),
            functools.partial(_files, [(u.file, by_name[u.name]) for u in theirs], required),
        )
        for (name, user_id), theirs in sorted(by_student.items())
    ]


def _files(newest_first: list[tuple[str, Item]], required: Collection[str]) -> FileTree:
    """The newest upload of each file, loose or in a zip, under the name that its student chose."""
    tree = FileTree()
    newer: dict[str, str] = {}  # a file's name, to the upload that it was taken from
    for upload, item in newest_first:
        is_zip = upload.lower().endswith(".zip")
        try:
            part = _unzipped(item, upload) if is_zip else _loose(item, upload, newer, required)
        except Refused as refusal:
            if not any(map(is_code_name, newer)):
                raise  # older work must not be graded in its place
            tree.note(str(refusal))
            continue
        notebook = next((newer[name] for name in newer if name.endswith(".ipynb")), None)
        scripts = newer.get(min(required)) if newer.keys() >= set(required) else None
        for path, opener in part.openers.items():
            winner = newer.get(path.name)
            if path.name in required or path.suffix == ".ipynb":
                # Of two loose files, what they hold says better which is the work.
                rivals = (rival for rival in (notebook, scripts) if rival)
                winner = winner or next((r for r in rivals if is_zip or r.endswith(".zip")), None)
            if winner:
                tree.note(f"{winner} was graded, and not the earlier upload {upload}.")
            else:
                tree.add(path, opener)
        for path in part.openers:
            if path in tree.openers:
                newer.setdefault(path.name, upload)
        for note in part.notes:
            tree.note(note)
    return tree


def _loose(item: Item, upload: str, taken: Collection[str], required: Collection[str]) -> FileTree:
    name = _REUPLOAD_MARK.sub("", upload)
    if name in taken and name not in required:
        return item.tree(upload)  # part-1.py and part-2.py may be two files
    tree = item.tree(name)
    if not is_code_name(name):  # the code may open data-1.csv by just that name
        tree.openers |= item.tree(upload).openers
    return tree


def _unzipped(item: Item, upload: str) -> FileTree:
    """Without a folder around it all, so that its files lie beside the loose ones."""
    packed = item.tree(upload)
    if not packed.openers:
        raise Refused(" ".join(packed.notes))
    tree = zip_tree(io.BytesIO(packed.read(PurePosixPath(upload), MAX_ZIP_BYTES)), upload)
    while len({path.parts[0] if path.parent.name else "" for path in tree.openers}) == 1:
        if not next(iter(tree.openers)).parent.name:
            break
        tree.openers = {PurePosixPath(*p.parts[1:]): opener for p, opener in tree.openers.items()}
    return tree
