"""The course's rules, applied to a results.json without giving away a hidden score."""

from datetime import datetime, timedelta
from typing import Any

from autograder.classroom import rules
from autograder.classroom.gradescope_metadata import Metadata
from autograder.course.manifest import Manifest
from autograder.reporting.results import FORMAT

Results = dict[str, Any]


def refusal(manifest: Manifest, metadata: Metadata) -> Results | None:
    """The result of an attempt that is over the rate limit. None if it is to be graded."""
    limit, now = manifest.rate_limit, metadata.submitted
    if not (limit and now):
        return None
    graded = rules.counted(limit, (attempt.time for attempt in metadata.attempts))
    if not (reopens := rules.next_allowed(limit, graded, now)):
        return None
    # The refused attempts since then carry the same score, should the counted one have lost it.
    scores = [a.score for a in metadata.attempts if a.time >= graded[-1] and a.score is not None]
    if not scores:
        return None  # with no score to keep, refusing would lose the student a result
    return {
        "score": scores[0],
        "output": (
            f"This submission was not graded: the limit is {limit.submissions} in "
            f"{limit.hours:g} hours. The score of your submission of {_when(graded[-1], now)} "
            f"stands. You can try again from {_when(reopens + timedelta(seconds=59.999999), now)}."
        ),
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"format": FORMAT, "rate_limited": True},
        "tests": [
            {  # Gradescope hides the total only while some row is hidden.
                "name": "The score of your last counted submission",
                "score": scores[0],
                "max_score": manifest.points.public + manifest.points.hidden,
                "visibility": "after_published",
            }
        ],
    }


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


def unsettled(manifest: Manifest, metadata: Metadata) -> list[str]:
    """Rules that are on, but that the metadata is too poor to apply."""
    rules_on = [
        ("late rule", manifest.late, metadata.submitted and metadata.due_dates),
        ("rate limit", manifest.rate_limit, metadata.submitted),
    ]
    return [name for name, rule, known in rules_on if rule and not known]


def _when(moment: datetime, like: datetime) -> str:
    return f"{moment.astimezone(like.tzinfo):%Y-%m-%d at %H:%M (UTC%z)}"
