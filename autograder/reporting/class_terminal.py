"""What `grade batch` prints when it is done."""

import statistics
from collections.abc import Iterator

from autograder.reporting.class_results import ClassResults, counted

_MAX_WARNINGS = 10
_MAX_NAMES = 8


def summary(results: ClassResults) -> Iterator[tuple[str, str]]:
    """Paragraphs, each with its style."""
    standings = results.standings
    kept = f", and kept {results.reused} unchanged from an earlier run" if results.reused else ""
    yield f"Graded {len(standings) - results.reused}{kept}.", ""
    if scores := results.scores:
        mean, median = statistics.fmean(scores), statistics.median(scores)
        yield f"Mean {mean:.1f}, median {median:.1f}, of {results.max_score:g}.", "bold"
    if commonest := results.commonest_mistakes()[:3]:
        named = ", ".join(f"{mistake} ({len(makers)})" for mistake, makers in commonest)
        yield f"Commonest mistakes: {named}.", ""
    if any(standing.old_score is not None for standing in standings):
        up, down = sum(s.change > 0 for s in standings), sum(s.change < 0 for s in standings)
        yield f"Against the export's old scores: {up} up, {down} down.", ""
    if concerns := list(_concerns(results)):
        yield "\n" + "\n".join(concerns), "yellow"


def _concerns(results: ClassResults) -> Iterator[str]:
    if attention := results.needing_attention():
        everyone = counted(sum(bool(s.attention) for s in results.standings), "submission")
        reasons = ", ".join(f"{len(standings)} {word}" for word, standings in attention.items())
        yield f"Needs attention: {everyone} ({reasons})."
    if unsettled := attention.get("not-final"):
        yield (
            f"Not final: {counted(len(unsettled), 'score')}. The notes in grades.csv say why. "
            f"For example, {unsettled[0].submission}: {unsettled[0].notes[0]}"
        )
    for why, members in results.held_back().items():
        names = [student.label or standing.submission for student, standing in members]
        more = f", and {len(names) - _MAX_NAMES} more in the report" if names[_MAX_NAMES:] else ""
        yield f"canvas.csv holds back {len(names)} ({why}): {'; '.join(names[:_MAX_NAMES])}{more}."
    yield from results.warnings[:_MAX_WARNINGS]
    if unshown := results.warnings[_MAX_WARNINGS:]:
        yield f"The report lists {counted(len(unshown), 'more warning')}."


def failure(results: ClassResults) -> str:
    """Empty if everyone has a result."""
    if not (failed := results.needing_attention().get("grader-fault")):
        return ""
    return (
        f"The grader itself failed on {counted(len(failed), 'submission')}, such as "
        f"{failed[0].submission}. The report has the details. Run this again to retry only those."
    )
