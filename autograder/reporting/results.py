"""A Report as Gradescope's results.json."""

import json
import math
from numbers import Real
from typing import Any

from autograder.engine.report import Report, Row, total
from autograder.engine.text import printable
from autograder.reporting.feedback import as_text, blocks_for, manual_text, points

FORMAT = 1
MAX_OUTPUT_CHARACTERS = 90_000  # Gradescope cuts at 100,000


def results(report: Report, for_gradescope: bool = False) -> dict[str, Any]:
    """Everything outside the hidden rows is taken to be visible to the student."""
    document: dict[str, Any] = {
        "score": report.score,
        "output": summary(report),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"format": FORMAT},
        "tests": [_test(row, report, for_gradescope) for row in report.rows],
    }
    shown = [row for row in report.rows if row.visibility == "visible" or not for_gradescope]
    if entries := [_leaderboard_entry(row.leaderboard) for row in shown if row.leaderboard]:
        document["leaderboard"] = [entry for entry in entries if entry]
    return document


def summary(report: Report) -> str:
    visible = [row for row in report.rows if row.visibility == "visible"]
    unseen = [row.max_score for row in report.rows if row.visibility != "visible"]
    lines = [f"You earned {points(visible).replace('/', ' of the ')} visible points."]
    if hidden := total([*unseen, report.ungraded_points]):
        lines.append(f"Another {hidden:g} points are still hidden, and are not counted above.")
    if report.manual_points:
        lines.append(manual_text(report))
    if any(row.outcome == "fault" for row in visible):
        lines.append("The grader itself failed on some checks. Please tell the course staff.")
    return "\n".join([*lines, *(f"\nNote: {note}" for note in report.notes)])


def _test(row: Row, report: Report, for_gradescope: bool) -> dict[str, Any]:
    hidden = " (hidden)" if row.phase == "hidden" else ""
    blocks = blocks_for(row, report)
    if for_gradescope and hidden:  # students do not have the hidden cases to run
        blocks = [block for block in blocks if block.kind != "command"]
    test = {
        "name": row.own_name or f"{row.function}: {row.title}{hidden}",
        "number": row.number,
        "score": row.score,
        "max_score": row.max_score,
        "status": "passed" if row.passed else "failed",
        "output": printable(as_text(blocks))[:MAX_OUTPUT_CHARACTERS],
        "tags": row.tags,
        "visibility": row.visibility,
    }
    if row.visibility == "visible" or not for_gradescope:
        data = {"function": row.function, "outcome": row.outcome, "mistakes": row.mistakes}
        lines = [{"file": line.file, "line": line.line} for line in row.lines]
        test["extra_data"] = data | {"lines": lines}
    return test


def _leaderboard_entry(entry: dict[str, Any]) -> dict[str, Any] | None:
    """The value may be the student's, and one NaN would lose the whole result."""
    value = entry["value"]
    if isinstance(value, str):
        return entry | {"value": printable(value[:200])}
    if isinstance(value, Real) and abs(value) < 1e300 and math.isfinite(value):  # type: ignore[operator]
        return entry | {"value": int(float(value)) if float(value).is_integer() else float(value)}
    return None


def to_json(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=1, allow_nan=False) + "\n"
