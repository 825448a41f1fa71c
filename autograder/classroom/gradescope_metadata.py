"""Reads submission_metadata.json. Whatever is missing or odd in it reads as unknown."""

import contextlib
import json
import math
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from autograder.classroom.rules import parse_time


class Attempt(NamedTuple):
    time: datetime
    score: float | None


class Metadata(NamedTuple):
    submitted: datetime | None
    due_dates: list[datetime]  # each member's own
    attempts: list[Attempt]  # the earlier ones that were graded or refused, oldest first


def read_metadata(path: Path) -> Metadata:
    document = None
    with contextlib.suppress(OSError, ValueError, RecursionError):
        document = json.loads(path.read_bytes())
    submitted = parse_time(value_at(document, "created_at"))
    common = parse_time(value_at(document, "assignment", "due_date"))
    own = [
        parse_time(value_at(u, "assignment", "due_date")) or common
        for u in _list(document, "users")
    ]
    attempts = [
        Attempt(time, _score(entry))
        for entry in _list(document, "previous_submissions")
        if (time := parse_time(value_at(entry, "submission_time")))
        and submitted
        and time < submitted
        and not value_at(entry, "autograder_error")
        and not value_at(entry, "results", "extra_data", "fault")
    ]
    due_dates = [date for date in own or [common] if date]
    return Metadata(submitted, due_dates, sorted(attempts, key=lambda attempt: attempt.time))


def value_at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _list(value: Any, key: str) -> list[Any]:
    found = value_at(value, key)
    return found if isinstance(found, list) else []


def _score(entry: Any) -> float | None:
    for value in (value_at(entry, "score"), value_at(entry, "results", "score")):
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(score := float(value)):
                return score
    return None
