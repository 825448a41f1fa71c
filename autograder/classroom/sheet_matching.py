"""Finds the submissions that the lines of a TA's CSV are about."""

import difflib
import re

from autograder.classroom.entries import Entry, one_line
from autograder.classroom.people import name_words, plain_id, plain_name
from autograder.classroom.sheets import WHO, Line
from autograder.errors import UsageError
from autograder.reporting.class_results import Student

Key = tuple[str, str]
Named = tuple[Student | None, Line]  # with None, the line names the submission as a whole


class Matcher:
    def __init__(self, entries: list[Entry]) -> None:
        self._entries = {entry.name: entry for entry in entries}
        self._index: dict[Key, dict[str, Student | None]] = {}
        for entry in entries:
            for student in entry.students:
                values = (student.email, student.sid, entry.name, student.name)
                for column, value in zip(WHO, values, strict=True):
                    named = None if column == "submission" else student
                    self._index.setdefault(_key(column, value), {})[entry.name] = named
        self._alike: dict[tuple[str, ...], list[Key]] = {}
        for key in self._index:
            self._alike.setdefault(_outline(key), []).append(key)

    def assign(
        self, lines: list[Line], warnings: list[str], only: list[str] | None = None
    ) -> dict[str, list[Named]]:
        """The lines about each submission, or each of those in `only`, by its name."""
        assigned: dict[str, list[Named]] = {}
        unmatched = []
        for line in lines:
            found = self._find(line, warnings)
            for name, student in found.items():
                assigned.setdefault(name, []).append((student, line))
            if not found:
                unmatched.append(line)
        if only is not None:
            return {name: assigned[name] for name in only if name in assigned}
        for line in unmatched:
            warnings.append(f"{line.place}: {_label(line)} has no submission here.")
            for name in self._near(line).keys() - assigned.keys():
                doubt = f"{line.place} names {_label(line)}, which may be this student misspelt."
                self._entries[name].doubts.append(f"{doubt} Correct or remove that line.")
        return assigned

    def _find(self, line: Line, warnings: list[str]) -> dict[str, Student | None]:
        hits = {column: self._hits(column, value) for column, value in line.who.items()}
        if not (fitting := [column for column in hits if hits[column]]):
            return {}
        surest = fitting[0]
        found = hits[surest]
        for column in fitting[1:]:
            found = {name: student for name, student in found.items() if name in hits[column]}
            if not found:
                raise UsageError(
                    f"{line.place}: its {surest} and its {column} are those of different students. "
                    "Correct one of them."
                )
        if surest == "name" and len(found) > 1:
            raise UsageError(
                f"{line.place}: several submissions bear that name. "
                "Say which by its email, sid or submission."
            )
        if surest == "name" and len(hits) > 1:  # it may be a namesake's
            warnings.append(f"{line.place}: {_label(line)} fits nobody, so the name was used.")
        return found

    def _hits(self, column: str, value: str) -> dict[str, Student | None]:
        keys = [_key(column, value)]
        if column == "name":  # Canvas writes Ann Lee as leeann
            words = name_words(value)
            keys += [(column, "".join(words[turn:] + words[:turn])) for turn in range(len(words))]
        return next((self._index[key] for key in keys if key[1] and key in self._index), {})

    def _near(self, line: Line) -> dict[str, Student | None]:
        """Those whose address or name is a slip away. Another number is another person."""
        for column in (column for column in ("email", "name") if column in line.who):
            wanted = _key(column, line.who[column])
            for key in self._alike.get(_outline(wanted), []):
                one, other = (value.partition("@")[0] for _, value in (wanted, key))
                if difflib.SequenceMatcher(None, one, other).ratio() >= 0.85:
                    return self._index[key]
        return {}


def _outline(key: Key) -> tuple[str, ...]:
    column, value = key
    return column, value[:1], *re.findall(r"\d+", value.partition("@")[0])


def _label(line: Line) -> str:
    return one_line(next(iter(line.who.values())))


def _key(column: str, value: str) -> Key:
    value = " ".join(one_line(value).casefold().split()).removeprefix("'")  # a spreadsheet's quote
    if column == "email" and (address := re.search(r"[^\s<:]+@[^\s>]+", value)):
        value = address[0]
    return column, {"sid": plain_id, "name": plain_name}.get(column, str)(value)
