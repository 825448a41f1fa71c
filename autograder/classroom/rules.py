"""The course's late rule and rate limit. Both go by recorded times, never by the clock."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from autograder.course.manifest import LateRule, RateLimit

_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?(?:\.(\d+))? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)", re.I
)


class Lateness(NamedTuple):
    days: int
    percent: float

    def applied_to(self, score: float) -> float:
        return round(score * (1 - self.percent / 100), 6)


def parse_time(value: object) -> datetime | None:
    """A time as Gradescope writes it, which Python 3.10 cannot read. None if it has no zone."""
    if isinstance(value, datetime):
        return value if value.tzinfo else None
    if not (match := _TIME.fullmatch(str(value).strip())):
        return None
    day, minute, second, fraction, zone = match.groups()
    digits = re.sub(r"\D", "", zone).ljust(4, "0")
    offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    try:
        moment = datetime.fromisoformat(f"{day}T{minute}{second or ':00'}.{fraction or '':0<6.6}")
        return moment.replace(tzinfo=timezone(-offset if zone[0] == "-" else offset))
    except ValueError:
        return None


def lateness(rule: LateRule, submitted: datetime, due_dates: Iterable[datetime]) -> Lateness:
    """Each day begun after the grace period counts. A group has its members' latest due date."""
    overdue = submitted - max(due_dates) - timedelta(minutes=rule.grace_minutes)
    days = max(0, math.ceil(overdue / timedelta(days=1)))
    return Lateness(days, min(days * rule.percent_per_day, rule.max_percent))


def next_allowed(limit: RateLimit, graded: list[datetime], now: datetime) -> datetime | None:
    """When the next attempt will count, or None if one made `now` does."""
    if len(graded) < limit.submissions:
        return None
    reopens = graded[-limit.submissions] + timedelta(hours=limit.hours)
    return reopens if reopens > now else None
