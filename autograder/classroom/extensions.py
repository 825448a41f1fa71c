"""Reads a TA's CSV of extensions."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.dates import read_moment
from autograder.classroom.entries import Entry, one_line
from autograder.errors import UsageError

MAX_BYTES = 2_000_000
_MAX_TITLE_LINES = 50
_WHO = ("email", "sid", "submission", "name")  # the surest first
_WHAT = ("due", "days", "submitted")
_SYNONYMS = {
    "emailaddress": "email", "id": "sid", "studentid": "sid", "student": "name",
    "duedate": "due", "newduedate": "due", "deadline": "due", "extradays": "days",
    "extensiondays": "days", "submittedat": "submitted",
}  # fmt: skip


class Extension(NamedTuple):
    place: str  # the file and line
    who: dict[str, str]
    due: datetime | None
    days: float | None
    submitted: datetime | None


def read_extensions(path: Path, zone: tzinfo | None) -> list[Extension]:
    extensions = []
    for place, cells in _records(path):
        if not (who := {column: cells[column] for column in _WHO if column in cells}):
            raise UsageError(f"{place} names no student. Fill in one of {', '.join(_WHO)}.")
        if "due" in cells and "days" in cells:
            raise UsageError(f"{place} has both `due` and `days`. Keep one.")
        due, submitted = (
            read_moment(cells[column], zone, place) if column in cells else None
            for column in ("due", "submitted")
        )
        days = _days(cells["days"], place) if "days" in cells else None
        if cells.keys() & _WHAT:
            extensions.append(Extension(place, who, due, days, submitted))
    return extensions


def assign(
    extensions: list[Extension], entries: list[Entry]
) -> tuple[dict[str, list[Extension]], list[str]]:
    """The extensions of each submission, by its name, and a warning for each doubtful one."""
    index: dict[tuple[str, str], set[str]] = {}
    for entry in entries:
        for student in entry.students:
            values = (student.email, student.sid, entry.name, student.name)
            for column, value in zip(_WHO, values, strict=True):
                index.setdefault(_key(column, value), set()).add(entry.name)
    assigned: dict[str, list[Extension]] = {}
    warnings = []
    for extension in extensions:
        keys = [_key(*pair) for pair in extension.who.items()]
        who = one_line(next(iter(extension.who.values())))
        if not (key := next((key for key in keys if key in index), None)):
            warnings.append(f"{extension.place}: {who} has no submission in this export.")
            continue
        if key[0] == "name" and len(index[key]) > 1:
            raise UsageError(
                f"{extension.place}: several submissions bear that name. "
                "Say which by its email, sid or submission."
            )
        if key[0] == "name" and key != keys[0]:  # it may be a namesake's
            warnings.append(f"{extension.place}: {who} fits nobody, so the name was used.")
        for name in index[key]:
            assigned.setdefault(name, []).append(extension)
    return assigned, warnings


def _key(column: str, value: str) -> tuple[str, str]:
    """A spreadsheet drops an id's leading zeros."""
    value = " ".join(one_line(value).casefold().split())
    return column, (value.lstrip("0") or value) if column == "sid" else value


def _days(text: str, place: str) -> float:
    if not (match := re.fullmatch(r"\+?(\d{1,3}(?:\.\d+|,\d\d?)?)(?: ?days?)?", text, re.I)):
        raise UsageError(f"{place}: {text!r} is not a number of days. Write it as 2 or 0.5.")
    return float(match[1].replace(",", "."))


def _records(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each line's place, and its filled cells by column."""
    lines = list(io.StringIO(_text_of(path), newline=""))
    above, delimiter, header = _find_header(lines, path)
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            place = f"{path}, line {above + reader.line_num}"
            if cells := _cells(header, row, place):
                yield place, cells
    except csv.Error as error:
        line = above + reader.line_num
        raise UsageError(f"{path}, line {line}: {error}. Check its quotation marks.") from error


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The number of the first line that names the columns, its delimiter, and the names."""
    for number, line in enumerate(lines[:_MAX_TITLE_LINES], 1):
        for delimiter in ",;\t":
            row = next(csv.reader([line[:10_000].replace("\0", "")], delimiter=delimiter))
            words = [re.sub(r"[\W_]", "", cell).lower() for cell in row]
            header = [_SYNONYMS.get(word, word) for word in words]
            if set(header) & {*_WHO} and set(header) & {*_WHAT}:
                return number, delimiter, header
    raise UsageError(
        f"{path} has no header. It needs one of the columns {', '.join(_WHO)}, "
        f"and one of {', '.join(_WHAT)}."
    )


def _cells(header: list[str], row: list[str], place: str) -> dict[str, str]:
    if any(cell.strip() for cell in row[len(header) :]):
        raise UsageError(f"{place} has more cells than the header. Put quotes around a comma.")
    cells: dict[str, str] = {}
    for column, cell in zip(header, map(str.strip, row), strict=False):
        if cell and column in _WHO + _WHAT and cells.setdefault(column, cell) != cell:
            raise UsageError(f"{place} has two values for `{column}`. Keep one such column.")
    return cells


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UsageError(f"{path} is over {MAX_BYTES:,} bytes. List only the extensions.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as “CSV UTF-8”.") from None
