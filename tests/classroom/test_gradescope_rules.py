import json
from datetime import datetime, timedelta, timezone

import pytest

from autograder.classroom.gradescope_metadata import read_metadata
from autograder.classroom.gradescope_rules import (
    refusal,
    warnings,
    with_earlier_faults,
    with_late_rule,
)
from autograder.classroom.rules import parse_time
from autograder.course.manifest import LateRule, Manifest, Points, RateLimit

NOON = datetime(2027, 3, 1, 12, tzinfo=timezone.utc)
MANIFEST = Manifest(
    1, "Title", {"a.py": ["f"]}, Points(40, 60),
    late=LateRule(10, grace_minutes=15, max_percent=30), rate_limit=RateLimit(2, 24),
)  # fmt: skip


def at(hours):
    return (NOON + timedelta(hours=hours)).isoformat()


@pytest.fixture
def read(tmp_path):
    def read(document):
        (tmp_path / "metadata.json").write_text(json.dumps(document), "utf-8-sig")
        return read_metadata(tmp_path / "metadata.json")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-01T05:00:00.000000-07:00",
        "2027-03-01T05:00:00-0700",
        "2027-03-01T12:00:00Z",
        "2027-03-01 12:00:00.000000000 Z",
        "2027-03-01 17:30 +05:30",
    ],
)
def test_every_spelling_of_a_time_is_read(text):
    assert parse_time(text) == NOON


@pytest.mark.parametrize("text", ["2027-03-01T12:00:00", "2027-13-01T12:00:00Z", "soon", None, 5])
def test_what_is_not_a_whole_time_is_unknown(text):
    assert parse_time(text) is None


@pytest.mark.parametrize(
    ("submitted", "own_dues", "score"),
    [
        (0.25, [0], 80),  # the last moment of grace
        (0.26, [0], 72),
        (24.25, [0], 72),
        (24.26, [0], 64),
        (500, [0], 56),  # the cap
        (30, [48], 80),  # an extension
        (30, [0, 48], 80),  # a group has its latest member's
        (30, [None], 64),
        (30, [], 64),
    ],
)
def test_the_late_rule(read, submitted, own_dues, score):
    users = [{"assignment": {"due_date": None if due is None else at(due)}} for due in own_dues]
    metadata = read(
        {"created_at": at(submitted), "assignment": {"due_date": at(0)}, "users": users}
    )
    results = with_late_rule({"score": 80, "output": "", "extra_data": {}}, MANIFEST, metadata)
    assert results["score"] == score
    assert ("late" in results["output"]) == (score < 80)


@pytest.mark.parametrize(
    ("previous", "kept"),
    [
        ([(-1, {"score": 5})], None),
        ([(-1, {"score": "7.5"}), (-2, {"score": 5})], 7.5),
        ([(-1, {"score": 7}), (-24, {"score": 5})], None),  # the window has just moved on
        ([(-1, {"score": 7, "autograder_error": True}), (-2, {"score": 5})], None),
        (
            [(-1, {"score": 0, "results": {"extra_data": {"fault": True}}}), (-2, {"score": 5})],
            None,
        ),
        ([(1, {"score": 7}), (-2, {"score": 5})], None),  # a regrade sees later attempts
        ([(-30, {"score": 1}), (-29, {"score": 2}), (-9, {"score": 2}), (-8, {"score": 2})], None),
        ([(-1, {"score": None, "results": {"score": 7}}), (-2, {"score": 5})], 7),
        ([(-1, {"score": 7}), (-2, {"score": None}), (-3, {"score": 5})], 7),
        ([(-1, {"score": "NaN"}), (-2, {"score": 5})], None),
    ],
)
def test_the_rate_limit(read, previous, kept):
    attempts = [{"submission_time": at(hours), **rest} for hours, rest in previous]
    results = refusal(MANIFEST, read({"created_at": at(0), "previous_submissions": attempts}))
    assert (results and results["score"]) == kept


def test_a_fault_whose_results_are_no_longer_shown_costs_no_score(read):
    attempts = [{"submission_time": at(h), "score": s} for h, s in [(-3, 90), (-2, 0), (-1, 95)]]
    for latest in ({}, {"results": {"extra_data": {"format": 1}}}):
        previous = [*attempts[:2], attempts[2] | latest]
        results = refusal(MANIFEST, read({"created_at": at(0), "previous_submissions": previous}))
        assert results["score"] == 95
    assert "2027-03-01 at 11:00 (UTC+0000) stands" in results["output"]
    assert "again from 2027-03-02 at 09:00" in results["output"]


@pytest.mark.parametrize(
    ("earned", "given"),
    [
        ([90, None, 95, 99, 99], [90, 0, 95, 95, 95]),
        ([None, 90, 50, 99, 99], [0, 90, 50, 50, 50]),
        ([None, None, 10, None, 20, 99], [0, 0, 10, 0, 20, 20]),
        ([0, 0, 99], [0, 0, 0]),
    ],
)
def test_a_fault_uses_up_no_attempt_though_only_the_latest_has_results(read, earned, given):
    """None stands for a fault."""
    previous = []
    for hour, score in enumerate(earned):
        metadata = read({"created_at": at(hour), "previous_submissions": previous})
        graded = {"score": score or 0, "extra_data": {"format": 1, "fault": score is None}}
        results = with_earlier_faults(refusal(MANIFEST, metadata) or graded, metadata)
        previous = [entry | {"results": None} for entry in previous]
        previous += [{"submission_time": at(hour), "score": results["score"], "results": results}]
    assert [entry["score"] for entry in previous] == given


def test_an_extension_that_cannot_be_read_is_not_passed_over(read):
    users = [{"assignment": {"due_date": "next Friday"}}]
    metadata = read({"created_at": at(30), "assignment": {"due_date": at(0)}, "users": users})
    assert with_late_rule({"score": 80}, MANIFEST, metadata) == {"score": 80}
    assert "late rule was not applied" in warnings(MANIFEST, metadata)[0]


@pytest.mark.parametrize(
    ("total", "own", "differs"),
    [("37.0", "37.0", True), ("37.0", None, True), ("100.0", 37, True), ("120.0", "100.0", False)],
)
def test_the_log_says_when_gradescope_has_other_points(read, total, own, differs):
    outline = [
        {"type": "FreeResponse", "weight": 20},
        {"type": "ProgrammingQuestion", "weight": own},
    ]
    metadata = read({"assignment": {"total_points": total, "outline": outline}})
    log = " ".join(warnings(MANIFEST, metadata))
    assert ("has 37 points for the autograder, but the assignment has 100" in log) == differs
    assert ("points" in log) == differs


@pytest.mark.parametrize(
    "document",
    [
        None,
        [],
        {"created_at": 5, "users": "x", "assignment": [], "previous_submissions": {}},
        {"created_at": at(99), "users": [None, {"assignment": 3}], "previous_submissions": [7, {}]},
    ],
)
def test_odd_metadata_changes_nothing(read, document):
    metadata = read(document)
    assert refusal(MANIFEST, metadata) is None
    assert with_late_rule({"score": 80}, MANIFEST, metadata) == {"score": 80}
