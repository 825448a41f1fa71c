"""Reads a TA's CSV with a line for each student: the extensions, or the adjustments."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.entries import one_line
from autograder.errors import UsageError

MAX_BYTES = 2_000_000
WHO = ("email", "sid", "submission", "name")  # the surest first
_MAX_TITLE_LINES = 50
_SYNONYMS = {
    "emailaddress": "email", "studentemail": "email", "id": "sid", "studentid": "sid",
    "sisuserid": "sid", "student": "name", "studentname": "name", "fullname": "name",
    "firstname": "first", "lastname": "last", "note": "notes", "comment": "notes",
    "comments": "notes", "why": "notes", "remarks": "notes", "reasons": "reason",
}  # fmt: skip
_REMARKS = ("reason", "notes")  # free text, of which several columns may be filled
_ABOUT_THE_STUDENT = ("section", "group", "team")
_DATE_OR_COUNT = re.compile(
    r"(?<![\w@.])\.?\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\d"
    r"|\b(days?|weeks?|hours?|tomorrow|(mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    r"|^(one|two|three|four|five|six|seven|eight|nine|ten|mon|tue|wed|thu|fri|sat)$",
    re.IGNORECASE,
)
# No comma before three digits: 1,500 could be one and a half, or a thousand times that.
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*|,\d\d?)?|\.\d+)(e[-+]?\d\d?)?")


class Columns(NamedTuple):
    """Those of one kind of sheet, beside the ones that name a student."""

    values: tuple[str, ...]
    synonyms: dict[str, str]


class Line(NamedTuple):
    place: str  # the file and line
    cells: dict[str, str]  # the filled ones, by column

    @property
    def who(self) -> dict[str, str]:
        return {column: self.cells[column] for column in WHO if column in self.cells}


def read_sheet(path: Path, columns: Columns) -> tuple[list[Line], list[str]]:
    """The lines that hold a value, and a warning for whatever else the file holds."""
    text = list(io.StringIO(_text_of(path), newline=""))
    above, delimiter, titles = _find_header(text, path, columns)
    header = [_column(title, columns) for title in titles]
    known = {*WHO, "first", "last", *_REMARKS, *columns.values}
    lines, warnings = [], []
    unread: dict[str, None] = {}
    for place, row in _rows(text, above, delimiter, path):
        if any(row[len(header) :]):
            raise UsageError(f"{place} has more cells than the header. Put quotes around a comma.")
        if [_column(cell, columns) for cell in row] == header:
            continue  # two sheets were pasted together
        cells: dict[str, str] = {}
        for number, (column, cell) in enumerate(zip(header, row, strict=False)):
            if cell and column in known:
                _fill(cells, column, cell, place)
            elif cell and column not in _ABOUT_THE_STUDENT:
                title = f"`{one_line(titles[number])}`" if column else f"number {number + 1}"
                if _DATE_OR_COUNT.search(cell):
                    raise UsageError(
                        f"{place}: the column {title} holds {cell[:40]!r}, and is not one of "
                        f"{', '.join(columns.values)}. If it is to count, give it one of those "
                        "names. If not, delete it or name it `notes`."
                    )
                unread[title] = None
        if name := " ".join(cells.pop(part) for part in ("first", "last") if part in cells):
            cells.setdefault("name", name)
        line = Line(place, cells)
        if cells.keys() & columns.values:
            if not line.who:
                raise UsageError(f"{place} names no student. Fill in one of {', '.join(WHO)}.")
            lines.append(line)
        elif cells.keys() & _REMARKS:
            warnings.append(f"{place} was not used: it has no {' or '.join(columns.values)}.")
    if not set(header) & {*columns.values}:
        raise _no_header(path, columns)
    return lines, warnings + [f"{path}: the column {title} was not read." for title in unread]


def number_in(cell: str, unit: str) -> float | None:
    """As it is typed, or as a spreadsheet formats it. The pattern `unit` may follow it."""
    text = re.sub(r"\s|^'", "", unicodedata.normalize("NFKC", cell).lower())
    text = re.sub(r"^\((.*)\)$", r"-\1", re.sub(rf"({unit})$", "", text))
    text = re.sub("[−–]", "-", text)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _fill(cells: dict[str, str], column: str, cell: str, place: str) -> None:
    if column in _REMARKS:
        # Students are shown an adjustment's `reason`, but never the staff's `notes`.
        cells[column] = f"{cells.get(column, '')} {cell}".strip()
    elif cells.setdefault(column, cell) != cell:
        raise UsageError(f"{place} has two values for `{column}`. Keep one such column.")


def _column(title: str, columns: Columns) -> str:
    word = re.sub(r"[\W_]", "", title).lower()
    return (_SYNONYMS | columns.synonyms).get(word, word)


def _rows(
    text: list[str], above: int, delimiter: str, path: Path
) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(text[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            yield f"{path}, line {above + reader.line_num}", [cell.strip() for cell in row]
    except csv.Error as error:
        line = above + reader.line_num
        raise UsageError(f"{path}, line {line}: {error}. Check its quotation marks.") from error


def _find_header(text: list[str], path: Path, columns: Columns) -> tuple[int, str, list[str]]:
    """The number of the first line that names the columns, its delimiter, and the titles."""
    candidates = []
    for number, line in enumerate(text[:_MAX_TITLE_LINES], 1):
        for delimiter in ",;\t|":
            line = line[:10_000].replace("\0", "")
            titles = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            header = {_column(title, columns) for title in titles}
            if header & {*WHO, "last"} and len(titles) > 1:
                candidates.append((not header & {*columns.values}, number, delimiter, titles))
    if not candidates:
        raise _no_header(path, columns)
    _, number, delimiter, titles = min(candidates)
    for above, line in enumerate(text[: number - 1], 1):
        if re.match(rf'"?[^\s@]+@\S+\.\w+"?{re.escape(delimiter)}.*\d', line):
            raise UsageError(f"{path}, line {above} is above the header. Move it below.")
    return number, delimiter, titles


def _no_header(path: Path, columns: Columns) -> UsageError:
    return UsageError(
        f"{path} has no header. It needs one of the columns {', '.join(WHO)}, "
        f"and {' or '.join(columns.values)}."
    )


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UsageError(f"{path} is over {MAX_BYTES:,} bytes. Keep only the lines that count.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as “CSV UTF-8”.") from None
