"""Reads submission_metadata.json. Whatever is missing or odd in it reads as unknown."""

import contextlib
import json
import math
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from autograder.classroom.rules import parse_time

EARLIER_FAULTS = "earlier_faults"  # a key of a result's extra_data


class Attempt(NamedTuple):
    time: datetime
    score: float | None
    graded: bool | None  # or refused by the rate limit; None if its results do not say


class Metadata(NamedTuple):
    submitted: datetime | None
    due_dates: list[datetime]  # each member's own; none if one of them cannot be read
    attempts: list[Attempt]  # the earlier ones that were graded or refused, oldest first
    faults: list[datetime]  # the attempts on which the grader failed
    points: float | None  # what Gradescope takes the autograder's score to be out of


def read_metadata(path: Path) -> Metadata:
    document = None
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        print(f"{path} cannot be read: {error}")
    submitted = parse_time(value_at(document, "created_at"))
    common = value_at(document, "assignment", "due_date")
    own = [value_at(user, "assignment", "due_date") or common for user in _list(document, "users")]
    dates = [parse_time(date) for date in own or [common]]
    due_dates = list(filter(None, dates)) if all(dates) else []
    attempts, faults = _history(_list(document, "previous_submissions"))
    earlier = [attempt for attempt in attempts if submitted and attempt.time < submitted]
    return Metadata(submitted, due_dates, earlier, faults, _points(document))


def _history(entries: list[Any]) -> tuple[list[Attempt], list[datetime]]:
    """Only the latest entry is sure to have its results, so each result lists earlier faults."""
    listed = {
        parse_time(time)
        for entry in entries
        for time in _list(value_at(entry, "results", "extra_data"), EARLIER_FAULTS)
    }
    attempts, faults = [], []
    for entry in entries:
        time = parse_time(value_at(entry, "submission_time"))
        if not time or value_at(entry, "autograder_error"):
            continue
        about = value_at(entry, "results", "extra_data")
        if value_at(about, "fault") if about else time in listed:
            faults.append(time)
        else:
            score = _number(value_at(entry, "score"), value_at(entry, "results", "score"))
            graded = not value_at(about, "rate_limited") if about else None
            attempts.append(Attempt(time, score, graded))
    return sorted(attempts, key=lambda attempt: attempt.time), sorted(faults)


def _points(document: Any) -> float | None:
    """The assignment's total also counts the questions that are marked by hand."""
    assignment = value_at(document, "assignment")
    outline = _list(assignment, "outline")
    own = [
        value_at(part, "weight")
        for part in outline
        if value_at(part, "type") == "ProgrammingQuestion"
    ]
    return _number(*own, value_at(assignment, "total_points"))


def value_at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _list(value: Any, key: str) -> list[Any]:
    found = value_at(value, key)
    return found if isinstance(found, list) else []


def _number(*values: Any) -> float | None:
    """The first that is one."""
    for value in values:
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(number := float(value)):
                return number
    return None
