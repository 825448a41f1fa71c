"""The class report, and each student's page of feedback. Neither needs any other file."""

import base64
import functools
import hashlib
import itertools
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from autograder.reporting.class_results import ATTENTION, ClassResults, Standing, figure
from autograder.reporting.feedback import STATUS

_TEMPLATES = Path(__file__).with_name("templates")
_BANDS = 10


class Selection(NamedTuple):
    """Some submissions. Every count on the page is the size of one, and a link to it."""

    key: str  # in the page's address
    label: str
    members: list[Standing]


class PassRate(NamedTuple):
    function: str
    mean: float
    max_points: float
    share: float
    passed: Selection
    failed: Selection
    outcomes: list[tuple[str, Selection]]  # one submission's checks may fail in several ways


def class_page(results: ClassResults, details: Callable[[str], dict[str, Any]]) -> Iterator[str]:
    """In pieces. `details` gives a submission's `feedback`, `messages`, and `path` to its work."""
    script = (_TEMPLATES / "class_report.js").read_text("utf-8")
    scores = results.scores
    row_of = {standing.submission: row for row, standing in enumerate(results.standings)}
    pieces = _template("class_report.html").generate(
        results=results,
        details=details,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bands=distribution(results),
        rates=pass_rates(results),
        as_rows=lambda linked: {
            key: [label, [row_of[standing.submission] for standing in members]]
            for key, label, members in linked.values()
        },
        linked={},  # the template notes here each selection that it links to
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return (piece.encode(errors="backslashreplace").decode() for piece in pieces)


def feedback_page(
    title: str, max_points: dict[str, float], standing: Standing, feedback: list[dict[str, Any]]
) -> str:
    """For the student, once scores are published."""
    return _template("class_feedback.html").render(
        title=title, max_points=max_points, standing=standing, feedback=feedback
    )


@functools.cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
    )
    environment.filters |= {"figure": figure, "percent": percent}
    environment.globals |= {"Selection": Selection, "STATUS": STATUS, "ATTENTION": ATTENTION}
    return environment.get_template(name)


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def distribution(results: ClassResults) -> list[tuple[str, Selection]]:
    """Tenths of the range, each without its upper end, and then full marks or more."""
    step = results.max_score / _BANDS or 1
    starts = [figure(band * step) for band in range(_BANDS + 1)]
    bands = [
        (f"{low}+", Selection(f"score:{low}", f"a score from {low} to under {high}", []))
        for low, high in itertools.pairwise(starts)
    ]
    bands.append((figure(results.max_score), Selection("full-marks", "full marks", [])))
    for standing in results.standings:
        if standing.score is not None:
            band = min(max(int(round(standing.score / step, 9)), 0), _BANDS)
            bands[band][1].members.append(standing)
    return bands


def pass_rates(results: ClassResults) -> list[PassRate]:
    rates = []
    for function, max_points in results.max_points.items():
        graded = [
            s
            for s in results.standings
            if s.marks.raw_score is not None and function in s.marks.points
        ]
        passed = Selection(f"passes:{function}", f"passed {function}", [])
        failed = Selection(f"fails:{function}", f"failed {function}", [])
        ways: dict[str, Selection] = {}
        for standing in graded:
            outcomes = standing.marks.outcomes.get(function, [])
            (failed if outcomes else passed).members.append(standing)
            for outcome in outcomes:
                new = Selection(f"{outcome}:{function}", f"{function}: {STATUS[outcome]}", [])
                ways.setdefault(STATUS[outcome], new).members.append(standing)
        if graded:
            mean = statistics.fmean(standing.marks.points[function] for standing in graded)
            share = len(passed.members) / len(graded)
            commonest = sorted(ways.items(), key=lambda way: -len(way[1].members))
            rates.append(PassRate(function, mean, max_points, share, passed, failed, commonest))
    return rates
