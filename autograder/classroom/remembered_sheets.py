"""Applies the extensions and adjustments of this run, and those that earlier runs were given."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from autograder.classroom import adjustments, extensions
from autograder.classroom.dates import zone_named
from autograder.classroom.entries import Entry, one_line
from autograder.classroom.extensions import Extension
from autograder.classroom.sheet_matching import Matcher
from autograder.classroom.sheets import Line, read_sheet
from autograder.files import digest
from autograder.reporting.class_results import Adjustment

EXTENSIONS, ADJUST = "--extensions", "--adjust"
_COLUMNS = {EXTENSIONS: extensions.COLUMNS, ADJUST: adjustments.COLUMNS}


class Sheet(NamedTuple):
    option: str  # that it was given with
    path: str
    zone: str | None
    lines: list[Line]
    digest: str
    only: list[str] | None = None  # once the file is rewritten, the submissions it still holds for

    @classmethod
    def read(cls, option: str, path: Path, zone: str | None, warnings: list[str]) -> "Sheet":
        lines, unused = read_sheet(path, _COLUMNS[option])
        warnings += unused
        return cls(option, str(path.resolve()), zone, lines, _digest_of(path))

    @classmethod
    def restored(cls, stored: list[Any]) -> "Sheet":
        sheet = cls(*stored)
        return sheet._replace(lines=[Line(*line) for line in sheet.lines])


@dataclass
class Grants:
    """What the sheets give each submission, by its name."""

    extensions: dict[str, list[Extension]] = field(default_factory=dict)
    adjustments: dict[str, list[Adjustment]] = field(default_factory=dict)
    sheets: list[Sheet] = field(default_factory=list)  # to remember, the newest first
    told: list[str] = field(default_factory=list)  # a sentence on each that was applied


def grants_of(
    given: list[Sheet], earlier: list[Sheet], entries: list[Entry], warnings: list[str]
) -> Grants:
    """Of two files of one kind that name a submission, the later counts.

    A file that is given again takes the place of what it held before, but takes nothing from the
    submissions of other exports unless it names them.
    """
    matcher, grants = Matcher(entries), Grants()
    elsewhere = [entry.name for entry in entries if not entry.files]
    for sheet in given:
        _apply(sheet, matcher, grants, warnings, "")
    for sheet in earlier:
        if any((new.option, new.path) == (sheet.option, sheet.path) for new in given):
            only = elsewhere if sheet.only is None else sorted({*sheet.only} & {*elsewhere})
            sheet = sheet._replace(only=only)
        elif sheet.only is None and _digest_of(Path(sheet.path)) not in ("", sheet.digest):
            warnings.append(
                f"{sheet.path} has changed, but was applied as an earlier run read it. "
                f"To apply the changes, give it to {sheet.option} again."
            )
        _apply(sheet, matcher, grants, warnings, ", as an earlier run read it,")
    return grants


def _apply(sheet: Sheet, matcher: Matcher, grants: Grants, warnings: list[str], how: str) -> None:
    done = grants.adjustments if sheet.option == ADJUST else grants.extensions
    assigned = matcher.assign(sheet.lines, warnings if sheet.only is None else [], sheet.only)
    assigned = {name: lines for name, lines in assigned.items() if name not in done}
    if sheet.option == ADJUST:
        for line in sheet.lines:
            adjustments.adjustment_in(line)  # one that fits nobody yet must be sound too
        grants.adjustments |= {n: adjustments.adjustments_of(own) for n, own in assigned.items()}
    else:
        meant = extensions.extensions_in(
            sheet.lines, zone_named(sheet.zone) if sheet.zone else None
        )
        grants.extensions |= {n: [meant[ln.place] for _, ln in own] for n, own in assigned.items()}
    if assigned or sheet.only is None:
        grants.sheets.append(sheet)
    if assigned:
        name = one_line(Path(sheet.path).name)
        grants.told.append(f"Applied {sheet.option} {name}{how} to {len(assigned)}.")


def _digest_of(path: Path) -> str:
    return digest(path.read_bytes()) if path.is_file() else ""
