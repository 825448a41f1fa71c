"""Applies the course's rules to a regraded submission, as far as its export can settle them."""

from datetime import datetime, timedelta, timezone

from autograder.classroom.entries import Entry, Facts, Ruling
from autograder.classroom.extensions import Extension
from autograder.classroom.rules import Lateness, lateness
from autograder.course.manifest import LateRule
from autograder.engine.report import total
from autograder.reporting.class_results import Adjustment, Marks, Standing, figure

RATE_LIMITED = (
    "The rate limit refused this attempt, and the one that counted is not in the export. "
    "The old score stands; raw_score is for the refused files."
)


def ruling_for(facts: Facts, rule: LateRule | None, own: list[Extension]) -> Ruling:
    if facts.old_ruling:
        return facts.old_ruling
    if not rule:
        return Ruling(note="Canvas marked it late." if facts.marked_late else "")
    submitted = max((e.submitted for e in own if e.submitted), default=facts.submitted)
    if not submitted:
        if facts.marked_late is False:
            return Ruling(0)
        lack = "the export does not say when it was submitted"
        if facts.marked_late:
            lack = "Canvas marked it late, but does not say by how much"
        return _unsettled(lack, "Give `submitted` in --extensions")
    if not (due_dates := _due_dates(facts, own)):
        return _unsettled("the export does not say when it was due", "Give --due")
    late = lateness(rule, submitted.astimezone(timezone.utc), due_dates)
    if not late.days:
        return Ruling(0)
    days = "1 day" if late.days == 1 else f"{late.days} days"
    return Ruling(late.days, late.percent, f"Submitted {days} late: {late.percent:g}% off.")


def _due_dates(facts: Facts, own: list[Extension]) -> list[datetime]:
    """The latest counts, so that neither --due nor the CSV takes back an extension."""
    dates = [facts.due, facts.recorded_due, *(extension.due for extension in own)]
    if start := facts.due or facts.recorded_due:
        dates += [start + timedelta(days=e.days) for e in own if e.days]
    return [date for date in dates if date]


def _unsettled(lack: str, remedy: str) -> Ruling:
    return Ruling(note=f"Late rule not applied: {lack}. {remedy}.", settled=False)


def _question_extensions(entry: Entry, own: list[Extension], ruling: Ruling) -> None:
    """Says so on the entry where a line of the CSV may not do what its writer meant."""
    facts = entry.facts
    if own and facts.old_ruling:
        entry.doubts.append(
            f"{own[0].place} was not applied: the run that graded this kept no times. "
            "Grade its export again."
        )
    if len({(e.due, e.days) for e in own if e.due or e.days}) > 1:
        places = "; ".join(e.place for e in own if e.due or e.days)
        entry.remarks.append(f"Of several extensions ({places}), the longest counts.")
    usual = facts.due or facts.recorded_due
    for extension in own:
        if ruling.days and extension.due and usual and extension.due < usual - timedelta(hours=1):
            entry.doubts.append(
                f"{extension.place} gives a due date before the usual one, {usual:%Y-%m-%d %H:%M}, "
                "and was not applied. Correct or remove that line."
            )


def standing_of(
    entry: Entry,
    marks: Marks,
    rule: LateRule | None,
    extensions: list[Extension],
    given: list[Adjustment],
) -> Standing:
    """Adjustments come after the late rule, so that they count in full."""
    facts = entry.facts
    ruling = ruling_for(facts, rule, extensions)
    _question_extensions(entry, extensions, ruling)
    standing = Standing(entry.name, entry.students, marks, marks.raw_score, facts.old_score)
    standing.settled = ruling.settled and not (facts.absent or entry.doubts or marks.unreadable)
    note = ruling.note
    if facts.rate_limited:
        standing.score, standing.settled, note = facts.old_score, False, RATE_LIMITED
    elif ruling.days is not None:
        standing.late_days = ruling.days
        if marks.raw_score is not None:
            standing.score = Lateness(ruling.days, ruling.percent).applied_to(marks.raw_score)
    standing.score_notes = [note] if ruling.days and not facts.rate_limited else []
    standing.adjustments = given
    standing.score_notes += [adjustment.text for adjustment in given]
    if given and standing.score is not None:
        adjusted = total([standing.score, *(adjustment.points for adjustment in given)])
        standing.score = max(adjusted, 0)
        if adjusted < 0:
            standing.score_notes.append(f"That makes {figure(adjusted)}, which counts as 0.")
    notes = [note, *entry.doubts, *standing.score_notes, facts.replaces, *facts.notes]
    standing.notes = list(dict.fromkeys(filter(None, [*notes, *entry.remarks, *marks.notes])))
    return standing
