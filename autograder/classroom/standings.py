"""Applies the course's rules to a regraded submission, as far as its export can settle them."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from autograder.classroom.entries import Entry
from autograder.classroom.extensions import Extension
from autograder.classroom.rules import Lateness, lateness
from autograder.course.manifest import LateRule
from autograder.reporting.class_results import Marks, Standing

_ON_TIME = Lateness(0, 0)


class Ruling(NamedTuple):
    late: Lateness | None = None
    note: str = ""
    settled: bool = True


@dataclass(frozen=True)
class Deadlines:
    rule: LateRule | None
    due: datetime | None = None
    extensions: dict[str, list[Extension]] = field(default_factory=dict)  # by submission

    def ruling(self, entry: Entry) -> Ruling:
        if not self.rule:
            return Ruling(note="Canvas marked it late." if entry.marked_late else "")
        own = self.extensions.get(entry.name, [])
        submitted = max((e.submitted for e in own if e.submitted), default=entry.submitted)
        if not submitted:
            if entry.marked_late is False:
                return Ruling(_ON_TIME)
            lack = "the export does not say when it was submitted"
            if entry.marked_late:
                lack = "Canvas marked it late, but does not say by how much"
            return _unsettled(lack, "Give `submitted` in --extensions")
        if not (due_dates := self._due_dates(entry, own)):
            return _unsettled("the export does not say when it was due", "Give --due")
        late = lateness(self.rule, submitted.astimezone(timezone.utc), due_dates)
        if not late.days:
            return Ruling(late)
        days = "1 day" if late.days == 1 else f"{late.days} days"
        return Ruling(late, f"Submitted {days} late: {late.percent:g}% off.")

    def _due_dates(self, entry: Entry, own: list[Extension]) -> list[datetime]:
        """The latest counts, so that neither --due nor the CSV takes back an extension."""
        dates = [self.due, entry.recorded_due, *(extension.due for extension in own)]
        if start := self.due or entry.recorded_due:
            dates += [start + timedelta(days=e.days) for e in own if e.days]
        return [date for date in dates if date]


def _unsettled(lack: str, remedy: str) -> Ruling:
    return Ruling(None, f"Late rule not applied: {lack}. {remedy}.", settled=False)


def standing_of(entry: Entry, marks: Marks, ruling: Ruling) -> Standing:
    standing = Standing(entry.name, entry.students, marks, marks.raw_score, entry.old_score)
    note = ruling.note
    standing.settled = ruling.settled and not entry.absent and marks.raw_score is not None
    if entry.rate_limited:
        standing.score, standing.settled = entry.old_score, False
        note = (
            "The rate limit refused this attempt, and the one that counted is not in the export. "
            "The old score stands; raw_score is for the refused files."
        )
    elif ruling.late:
        standing.late_days = ruling.late.days
        if marks.raw_score is not None:
            standing.score = ruling.late.applied_to(marks.raw_score)
    standing.notes = [*filter(None, [note]), *entry.notes, *marks.notes]
    return standing
