"""Sorts the flat files of a Canvas download by student."""

import functools
import re
from collections.abc import Collection
from typing import NamedTuple

from autograder.classroom.entries import Entry, one_line
from autograder.classroom.export_files import Item
from autograder.engine.submission.file_tree import FileTree
from autograder.reporting.class_results import Student

_ANONYMOUS = re.compile(r"(LATE_)?anon_([^_]+)_(\d{1,18})_(.+)", re.DOTALL)
_IDS = re.compile(r"(?=_(\d{1,18})_(\d{1,18})_(.+))", re.DOTALL)
_TYPED_IN = re.compile(r"_(\d{1,18})_()((?:text|link)\.html)$")
_REUPLOAD_MARK = re.compile(r"-\d{1,3}(?=\.\w+$)")


class Upload(NamedTuple):
    student: str
    user_id: str  # empty under anonymous grading
    late: bool
    attachment: int
    file: str
    item: Item


def uploads_in(items: list[Item]) -> list[Upload]:
    """Empty unless these are the files of a Canvas download."""
    uploads = [upload for item in items if not item.is_folder and (upload := _upload(item))]
    # Names such as ann_2025_05_hw.zip or hw_1_2_ann.zip fit the pattern, but repeat their numbers.
    owners = {(upload.user_id, upload.student) for upload in uploads if upload.user_id}
    zips = [(u.student, u.user_id, u.attachment) for u in uploads if u.file.endswith(".zip")]
    distinct = len(dict(owners)) == len(owners) and len(set(zips)) == len(zips)
    return uploads if distinct else []


def _upload(item: Item) -> Upload | None:
    if match := _ANONYMOUS.fullmatch(item.name):
        return Upload(f"anon_{match[2]}", "", bool(match[1]), int(match[3]), match[4], item)
    matches = [*_IDS.finditer(item.name), *_TYPED_IN.finditer(item.name)]
    if not matches:
        return None
    # In team_2_4711_90210_a.py, and in ann_4711_90210_2_a.py, the ids are the long numbers.
    ids = max(matches, key=lambda match: min(len(match[1]), len(match[2]), 5))
    student = item.name[: ids.start()]
    late = student.endswith("_LATE")
    return Upload(student.removesuffix("_LATE"), ids[1], late, int(ids[2] or 0), ids[3], item)


def canvas_entries(uploads: list[Upload], required: Collection[str]) -> list[Entry]:
    by_student: dict[tuple[str, str], list[Upload]] = {}
    for upload in uploads:
        by_student.setdefault((upload.student, upload.user_id), []).append(upload)
    return [
        Entry(
            f"{name}_{user_id}" if user_id else name,
            [Student(one_line(name), sid=user_id, canvas_id=user_id)],
            functools.partial(_files, theirs, required),
            marked_late=any(upload.late for upload in theirs),
        )
        for (name, user_id), theirs in by_student.items()
    ]


def _files(uploads: list[Upload], required: Collection[str]) -> FileTree:
    """The newest upload of each file gets back the name that its student gave it."""
    tree = FileTree()
    newest: dict[str, Upload] = {}
    for upload in sorted(uploads, key=lambda upload: upload.attachment, reverse=True):
        name = _REUPLOAD_MARK.sub("", upload.file)
        if (newer := newest.setdefault(name, upload)) is not upload:
            if name in required or name == upload.file or name.endswith(".zip"):
                tree.note(f"{newer.file} was graded, and not the earlier upload {upload.file}.")
                continue
            name = upload.file  # part-1.py and part-2.py may be two files
        part = upload.item.tree(name)
        tree.openers |= part.openers
        tree.notes += part.notes
    return tree
