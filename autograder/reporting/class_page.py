"""The class report: one page that needs nothing but itself."""

import base64
import hashlib
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from autograder.reporting.class_results import ClassResults, figure
from autograder.reporting.feedback import STATUS

_TEMPLATES = Path(__file__).with_name("templates")
_BANDS = 10


class Band(NamedTuple):
    label: str
    size: int


class PassRate(NamedTuple):
    function: str
    share: float
    mean: float
    max_points: float
    failures: list[tuple[str, int]]


def class_page(results: ClassResults, details: Callable[[str], dict[str, Any]]) -> Iterator[str]:
    """In pieces. `details` gives one submission's `feedback` and `messages`, when they are due."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"figure": figure, "percent": percent}
    script = (_TEMPLATES / "class_report.js").read_text("utf-8")
    scores = results.scores
    groups = results.shared_wrong_answers()
    tags = {s.submission: [f"mistake:{m}" for m in s.marks.mistakes] for s in results.standings}
    for number, (_, group) in enumerate(groups, 1):
        for standing in group:
            tags[standing.submission].append(f"group:{number}")
    return environment.get_template("class_report.html").generate(
        results=results,
        details=details,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bands=distribution(scores, results.max_score),
        rates=pass_rates(results),
        groups=groups,
        tags=tags,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def distribution(scores: list[float], max_score: float) -> list[Band]:
    """Tenths of the range, each without its upper end, and then full marks."""
    step = max_score / _BANDS or 1
    sizes = Counter(min(max(int(round(score / step, 9)), 0), _BANDS) for score in scores)
    labels = [*(f"{figure(band * step)}+" for band in range(_BANDS)), figure(max_score)]
    return [Band(label, sizes[band]) for band, label in enumerate(labels)]


def pass_rates(results: ClassResults) -> list[PassRate]:
    graded = [s.marks for s in results.standings if s.marks.raw_score is not None]
    rates = []
    for function, max_points in results.max_points.items() if graded else ():
        failures = Counter(STATUS[m.outcomes[function]] for m in graded if function in m.outcomes)
        mean = statistics.fmean(marks.points[function] for marks in graded)
        share = 1 - failures.total() / len(graded)
        rates.append(PassRate(function, share, mean, max_points, failures.most_common()))
    return rates
