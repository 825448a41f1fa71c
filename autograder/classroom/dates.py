"""Reads a date as a person types it, or a spreadsheet saves it. Never guesses."""

import contextlib
import re
from collections.abc import Iterable
from datetime import date, datetime, time, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.classroom.rules import parse_time
from autograder.errors import UsageError

_CLOCK = re.compile(
    r"(?:T|,? (?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)? ?"
    r"(Z|UTC|[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
_WITH_YEAR_LAST = ("%m %d", "%d %m", "%d %b", "%d %B", "%b %d", "%B %d")
_EXAMPLE = "2025-05-20 23:59 -07:00"


def zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(
            f"This system knows no time zone {name!r}. Give one such as America/Los_Angeles, "
            f"or write each time with its offset, as in {_EXAMPLE}."
        ) from None


def order_of(texts: Iterable[str]) -> str | None:
    """The order of day and month in a file, if the dates that can be read just one way agree."""
    readings = (_readings(text) for text in texts)
    orders = {order for found in readings if len(found) == 1 for order in found}
    orders &= {"%m %d", "%d %m"}
    return orders.pop() if len(orders) == 1 else None


def read_moment(text: str, zone: tzinfo | None, place: str, order: str | None = None) -> datetime:
    """A date alone means the end of that day. `place` says where the text stands."""
    text = " ".join(text.split())
    clock = _CLOCK.search(text)
    readings = _readings(text)
    days = {readings[order]} if order in readings else set(readings.values())
    if len(days) > 1:
        options = " or ".join(map(str, sorted(days)))
        raise UsageError(f"{place}: {text!r} could be {options}. Write the year first.")
    moment = None
    with contextlib.suppress(KeyError, ValueError):
        local = datetime.combine(days.pop(), _time_of(clock) if clock else time(23, 59, 59))
        moment = parse_time(f"{local}{clock[5]}") if clock and clock[5] else local
    if moment is None:
        step = "Write it"
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):
            step = "Have the spreadsheet format that column as dates, or write it"
        raise UsageError(f"{place}: {text!r} is not a date and time. {step} as {_EXAMPLE}.")
    if not (moment.tzinfo or zone):
        raise UsageError(
            f"{place}: {text!r} has no time zone. Add an offset, as in {_EXAMPLE}, "
            "or an option such as --timezone America/Los_Angeles."
        )
    return moment.replace(tzinfo=moment.tzinfo or zone)


def _readings(text: str) -> dict[str | None, date]:
    """Each day that the text could mean, by the order of its parts."""
    text = _WEEKDAY.sub("", _CLOCK.sub("", " ".join(text.split())))
    words = " ".join(re.findall(r"[^-/., ]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)))
    forms = [(order, f"{order} {year}") for order in _WITH_YEAR_LAST for year in ("%Y", "%y")]
    forms.append(("year first", "%Y %m %d"))
    if re.match(r"\d\d-\d\d-", text):  # with dashes, a short year may come first or last
        forms.append(("year first", "%y %m %d"))
    days: dict[str | None, date] = {}
    for order, form in forms:
        with contextlib.suppress(ValueError):
            days[order] = datetime.strptime(words, form).date()
    return {order: day for order, day in days.items() if 1970 <= day.year < 3000}


def _time_of(clock: re.Match[str]) -> time:
    hour = int(clock[1])
    if half := (clock[4] or "").lower():
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + 12 * (half == "pm")
    return time(hour, int(clock[2]), int(clock[3] or 0))
