"""The course's rules, applied to a results.json without giving away a hidden score."""

from datetime import datetime, timedelta
from typing import Any

from autograder.classroom import rules
from autograder.classroom.gradescope_metadata import EARLIER_FAULTS, Attempt, Metadata
from autograder.course.manifest import Manifest, RateLimit
from autograder.reporting.results import FORMAT

Results = dict[str, Any]


def refusal(manifest: Manifest, metadata: Metadata) -> Results | None:
    """The result of an attempt that is over the rate limit. None if it is to be graded."""
    limit, now = manifest.rate_limit, metadata.submitted
    if not (limit and now):
        return None
    graded = _counted(limit, metadata.attempts)
    if not (reopens := rules.next_allowed(limit, [attempt.time for attempt in graded], now)):
        return None
    last = graded[-1]
    since = [a.score for a in metadata.attempts if a.time >= last.time and a.score is not None]
    if not since:
        return None  # with no score to keep, refusing would lose the student a result
    # Refused attempts carry the same score, so a higher one shows that `last` was really a fault.
    score = since[0] if last.graded else max(since)
    return {
        "score": score,
        "output": (
            f"This submission was not graded: the limit is {limit.submissions} in "
            f"{limit.hours:g} hours. The score of your submission of {_when(last.time, now)} "
            f"stands. You can try again from {_when(reopens + timedelta(seconds=59.999999), now)}."
        ),
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"format": FORMAT, "rate_limited": True},
        "tests": [
            {  # Gradescope hides the total only while some row is hidden.
                "name": "The score of your last counted submission",
                "score": score,
                "max_score": manifest.points.automatic,
                "visibility": "after_published",
            }
        ],
    }


def _counted(limit: RateLimit, attempts: list[Attempt]) -> list[Attempt]:
    """The attempts that were graded, in order. Where their results do not say, their times do."""
    graded: list[Attempt] = []
    for attempt in (attempt for attempt in attempts if attempt.graded is not False):
        is_full = rules.next_allowed(limit, [earlier.time for earlier in graded], attempt.time)
        doubtful = [earlier for earlier in graded[-limit.submissions :] if not earlier.graded]
        if is_full and attempt.graded and doubtful:  # it had room, so one of those was a fault
            graded.remove(min(doubtful, key=lambda earlier: earlier.score or 0))
        if attempt.graded or not is_full:
            graded.append(attempt)
    return graded


def with_earlier_faults(results: Results, metadata: Metadata) -> Results:
    """For the rate limit of the next attempt, which may be shown no results but these."""
    if metadata.faults:
        results["extra_data"][EARLIER_FAULTS] = [time.isoformat() for time in metadata.faults]
    return results


def with_late_rule(results: Results, manifest: Manifest, metadata: Metadata) -> Results:
    """Says the percentage and never the points, from which the hidden score would follow."""
    if not (manifest.late and metadata.submitted and metadata.due_dates):
        return results
    late = rules.lateness(manifest.late, metadata.submitted, metadata.due_dates)
    due = max(metadata.due_dates)
    results["extra_data"]["late"] = {"due": due.isoformat(), **late._asdict()}
    if late.percent:
        results["score"] = late.applied_to(results["score"])
        results["output"] += (
            f"\n\nThis was due on {_when(due, metadata.submitted)}, and counts as {late.days} "
            f"day{'s' * (late.days > 1)} late: {late.percent:g}% is taken off your total."
        )
    return results


def warnings(manifest: Manifest, metadata: Metadata) -> list[str]:
    """For the staff's log: where Gradescope and the manifest do not fit together."""
    rules_on = [
        ("late rule", manifest.late, metadata.submitted and metadata.due_dates),
        ("rate limit", manifest.rate_limit, metadata.submitted),
    ]
    lines = [
        f"The {name} was not applied: the metadata lacks the times that it needs."
        for name, rule, known in rules_on
        if rule and not known
    ]
    points = manifest.points.automatic
    # Without an outline, the metadata gives only the total, which counts the manual questions.
    if metadata.points not in (None, points, round(points + manifest.points.manual, 6)):
        lines.append(
            f"Gradescope has {metadata.points:g} points for the autograder, but the assignment "
            f"has {points:g}, and scores are not scaled. Set the autograder's points to "
            f"{points:g} in the assignment's settings on Gradescope."
        )
    return lines


def _when(moment: datetime, like: datetime) -> str:
    return f"{moment.astimezone(like.tzinfo):%Y-%m-%d at %H:%M (UTC%z)}"
