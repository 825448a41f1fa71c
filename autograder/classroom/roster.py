"""Joins the submissions of an export with those that earlier runs graded into the same folder.

Nothing is deleted. What stops counting is moved to set-aside/, and the run says so.
"""

import functools
import re
from collections.abc import Callable, Collection
from pathlib import Path

from autograder.classroom.entries import Directory, Entry, Facts, Ruling, one_line
from autograder.classroom.exports import free_name
from autograder.classroom.kept_files import fingerprint
from autograder.classroom.old_results import old_rows, upgraded
from autograder.classroom.output_folder import GRADES, OutputFolder
from autograder.classroom.people import ids_of, perhaps_same, surely_same
from autograder.engine.submission.file_tree import Refused
from autograder.engine.text import listing
from autograder.errors import UsageError
from autograder.reporting.class_results import Student, figure


class Roster:
    """`join` and `drop` only plan, so that a run which is then refused has changed nothing."""

    def __init__(self, folder: OutputFolder, warnings: list[str]) -> None:
        self._folder, self._warnings = folder, warnings
        self._earlier: dict[str, Entry] = {}  # those that the export has not taken over
        self._work: dict[str, str] = {}  # the fingerprint of each earlier one
        self._scores: dict[str, float | None] = {}
        self._arrived: list[Entry] = []
        self._leaving: list[tuple[Entry, str, Entry | None]] = []  # who, why, and the successor
        self._damaged: list[str] = []
        rows = functools.cache(lambda: (old_rows(folder), folder.is_edited(GRADES)))
        for name in folder.submissions():
            if not (record := folder.recall(name)):
                self._damaged.append(name)
                continue
            if "facts" not in record:
                record = upgraded(name, record, rows()[0].get(name, []), rows()[1])
                folder.keep(name, record)
            self._earlier[name] = Entry(Facts.restored(record["facts"]), None)
            self._work[name], self._scores[name] = (
                record.get("work", ""),
                record["marks"]["raw_score"],
            )

    @property
    def entries(self) -> list[Entry]:
        return sorted([*self._earlier.values(), *self._arrived], key=_natural_order)

    def join(self, export: list[Entry]) -> None:
        directory = Directory(self._earlier.values())
        taken = {name.casefold() for name in self._earlier}
        listed: dict[str, list[Entry]] = {}
        for old in self._earlier.values():
            listed.setdefault(old.facts.listed_as, []).append(old)
        aside, unplaced = self._set_aside(), len(self._of_unknown_export())
        new = []
        for entry in export:
            work = functools.cache(functools.partial(_fingerprint_of, entry))
            namesakes = [o for o in listed.get(entry.name, []) if o.name in self._earlier]
            if same := next((o for o in namesakes if self._is_again(entry, work, o)), None):
                del self._earlier[same.name]
                entry.facts.name, entry.facts.due = same.name, same.facts.due
                entry.facts.replaces = same.facts.replaces
                self._arrived.append(entry)
            elif not self._stays_aside(entry, work, aside.get(entry.name, []), directory):
                new.append(entry)
        returning = bool(self._arrived)
        self._arrived += new
        newcomers = Directory(new)
        by_work = functools.cache(lambda: {_fingerprint_of(entry): entry for entry in new})
        for old in list(self._earlier.values()):
            if successor := _successor_of(old, newcomers):
                self._leave(old, "replaced", successor)
            elif returning and old.facts.export == export[0].facts.export:
                self._explain_absence(old, by_work)
        if 2 * len(left := self._of_unknown_export()) < unplaced:  # so this is their export
            for old in left:
                note = "The export of the others lacks it. Grade its own, or --drop it."
                old.facts.old_ruling = (old.facts.old_ruling or Ruling())._replace(
                    note=note, settled=False
                )
        taken -= {old.name.casefold() for old, _, _ in self._leaving}
        for entry in new:
            entry.facts.name = free_name(entry.name, taken)
        if lost := sorted({*self._damaged} - {entry.name for entry in self._arrived}):
            self._warnings.append(
                f"The record of {listing(lost)} is damaged, so there is no row for that. "
                "Grade its export again."
            )

    def _of_unknown_export(self) -> list[Entry]:
        """Bellmark 0.1 graded these, and may have misread a Canvas name into one."""
        return [old for old in self._earlier.values() if not old.facts.export]

    def _is_again(self, entry: Entry, work: Callable[[], str], old: Entry) -> bool:
        """Whether this is the submission of that name that was graded before, changed or not."""
        pairs = [(one, other) for one in entry.students for other in old.students]
        if all(ids_of(a) and ids_of(b) and not perhaps_same(a, b) for a, b in pairs):
            return False
        return old.facts.export in ("", entry.facts.export) or work() == self._work[old.name]

    def _set_aside(self) -> dict[str, list[tuple[str, dict[str, str]]]]:
        found: dict[str, list[tuple[str, dict[str, str]]]] = {}
        for place, about in self._folder.those_set_aside().items():
            found.setdefault(about["listed_as"], []).append((place, about))
        return found

    def _stays_aside(
        self,
        entry: Entry,
        work: Callable[[], str],
        aside: list[tuple[str, dict[str, str]]],
        directory: Directory,
    ) -> bool:
        """Regrading a class must not bring back what a straggler's work, or --drop, put away."""
        for place, about in aside:
            same_export = about["export"] in ("", entry.facts.export)
            if about["work"] != work() if about["work"] else not same_export:
                continue
            if about["why"] == "dropped" and same_export:
                self._warnings.append(
                    f"{entry.name} is left out, as --drop asked. To count it, remove {place}."
                )
                return True
            if about["why"] == "replaced" and _successor_of(entry, directory):
                return True  # the row of the one that counts tells of it
        return False

    def _explain_absence(self, old: Entry, new: Callable[[], dict[str, Entry]]) -> None:
        """Of one that was in this very export when it was last graded. `new` is by fingerprint."""
        if not any(map(ids_of, old.students)) and self._work[old.name] in new():
            self._leave(old, "renamed", new().pop(self._work[old.name]))
        else:
            old.remarks.append("It is no longer in its export. To leave it out, give it to --drop.")

    def _leave(self, entry: Entry, why: str, successor: Entry | None = None) -> None:
        self._leaving.append((entry, why, successor))
        if entry.files:
            self._arrived.remove(entry)
        else:
            del self._earlier[entry.name]

    def drop(self, names: Collection[str]) -> None:
        """Each is a submission's name, or the path of a whole export."""
        gone = {
            about[key]
            for about in self._folder.those_set_aside().values()
            for key in ("name", "export")
        }
        for name in dict.fromkeys(names):
            path = one_line(str(Path(name).resolve()))
            chosen = [e for e in self.entries if e.name == name or e.facts.export == path]
            if not chosen and not gone & {name, path}:
                raise UsageError(
                    f"--drop: there is no submission or export {name} in {self._folder.path}. "
                    f"Give a name from the column `submission` of {GRADES}."
                )
            for entry in chosen:
                self._leave(entry, "dropped")

    def question_doubles(self) -> None:
        """Nobody's score is final while they have two."""
        directory = Directory(entries := self.entries)
        for entry in entries:
            for student in entry.students:
                if others := [e.name for e in directory.entries_of(student) if e is not entry]:
                    entry.doubts.append(
                        f"{student.label} has another submission: {listing(others[:3])}. "
                        "Give --drop the one that is not to count."
                    )

    def commit(self) -> None:
        for old, why, successor in self._leaving:
            work = _fingerprint_of(old) if old.files else self._work[old.name]
            about = {"name": old.name, "listed_as": old.facts.listed_as, "export": old.facts.export}
            place = self._folder.set_aside(old.name, about | {"work": work, "why": why})
            if successor and why == "replaced":
                score = figure(self._scores[old.name]) or "none"
                successor.facts.replaces = (
                    f"It replaces an earlier submission, with raw score {score}, now in {place}."
                )
            new_name = f" to {successor.name}" if successor and why == "renamed" else ""
            self._warnings.append(f"{old.name} was {why}{new_name}. Its results are in {place}.")


def _successor_of(old: Entry, directory: Directory) -> Entry | None:
    """One of the submissions that stand for this one, if everyone in it has another."""

    def own(student: Student) -> Entry | None:
        theirs = (entry for entry in directory.entries_of(student) if _may_follow(entry, old))
        return next((e for e in theirs if any(surely_same(student, s) for s in e.students)), None)

    successors = list(map(own, old.students))
    return successors[0] if all(successors) else None


def _may_follow(new: Entry, old: Entry) -> bool:
    """An old export, or a broken one, must not put newer work away."""
    mine, theirs = new.facts, old.facts
    if mine.submitted and theirs.submitted and mine.submitted < theirs.submitted:
        return False
    return not (mine.absent or 0 < mine.attachment < theirs.attachment)


def _fingerprint_of(entry: Entry) -> str:
    assert entry.files
    try:
        return fingerprint(entry.files())
    except Refused:
        return "none"


def _natural_order(entry: Entry) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", entry.name)]
