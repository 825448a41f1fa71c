from datetime import datetime, timedelta, timezone

import pytest

from autograder.classroom.dates import read_moment, zone_named
from autograder.classroom.entries import Entry
from autograder.classroom.extensions import MAX_BYTES, Extension, assign, read_extensions
from autograder.classroom.standings import Deadlines
from autograder.course.manifest import LateRule
from autograder.errors import UsageError
from autograder.reporting.class_results import Student

PACIFIC = timezone(timedelta(hours=-7))
DUE = datetime(2025, 5, 20, 23, 59, tzinfo=PACIFIC)
DAY = timedelta(days=1)


@pytest.mark.parametrize(
    "text",
    [
        "2025-05-20 23:59", "2025-05-20T23:59:00-07:00", "2025-05-21T06:59:00.000Z",
        "2025-05-21 06:59 UTC", "2025/5/20  23:59 -0700", "5/20/2025 11:59 PM", "20.05.2025 23:59",
        "May 20, 2025 at 11:59pm", "20-May-2025 23:59", "5/21/2025 12:59 AM -06",
    ],
)  # fmt: skip
def test_spellings_of_one_moment(text):
    assert read_moment(text, PACIFIC, "--due") == DUE


def test_a_date_means_the_end_of_that_day_in_its_season():
    zone = zone_named("America/Los_Angeles")
    assert str(read_moment("2025-03-08", zone, "")) == "2025-03-08 23:59:59-08:00"
    assert str(read_moment("2025-03-09", zone, "")) == "2025-03-09 23:59:59-07:00"


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("01/02/2025 10:00Z", "could be 2025-01-02 or 2025-02-01"),
        ("2025-05-20 23:59", "no time zone"),
        *((text, "not a date") for text in ["", "soon", "2025-02-30", "2025-05-20 25:00", "45797"]),
    ],
)
def test_a_doubtful_moment_is_refused(text, why):
    with pytest.raises(UsageError, match=f"--due: .*{why}"):
        read_moment(text, None, "--due")


def extensions_in(tmp_path, content):
    path = tmp_path / "more.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_extensions(path, PACIFIC)


@pytest.mark.parametrize(
    "content",
    [
        "email,days\na@b.edu,1.5",
        "\ufeffE-mail, Extra days ,Reason\r\n\r\n a@b.edu , 1.5 days,flu\r\n,,\r\nc@b.edu,,\r\n",
        "Extensions, week 3\n\nEmail;Days\na@b.edu;1,5\n",
        'days\temail\r"1.50"\ta@b.edu\r',
    ],
)
def test_forms_of_one_file(tmp_path, content):
    (extension,) = extensions_in(tmp_path, content)
    assert (extension.who, extension.days) == ({"email": "a@b.edu"}, 1.5)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("a@b.edu,2", "no header"),
        ("email,days\n,2", "line 2 names no student"),
        ("email,days\na,-2", "line 2: '-2' is not a number"),
        ("email,days\na,1,5", "line 2 has more cells"),
        ("email,days,days\na,1,5", "two values"),
        ("email,days,due\na,1,2025-05-20", "both"),
        ('email,days,why\na,1,"flu\nb,2,cold\n', "line 3"),
        ("name,days\nZoë,1".encode("cp1252"), "UTF-8"),
        ("email,days\na,1".encode("utf-16"), "UTF-8"),
        pytest.param("x" * (MAX_BYTES + 1), "over", id="too large"),
    ],
)
def test_a_doubtful_file_is_refused(tmp_path, content, why):
    with pytest.raises(UsageError, match=why):
        extensions_in(tmp_path, content)


def test_an_extension_finds_its_student_or_says_so(tmp_path):
    entries = [
        Entry("s1", [Student("Lee", "a@b.edu", "007")], None),
        Entry("s2", [Student("Lee"), Student("Zoë Ng")], None),
    ]
    rows = "name,sid,days\nLee,7,1\nzoe\u0308  ng,8,2\nNobody,,3\n"
    assigned, warnings = assign(extensions_in(tmp_path, rows), entries)
    assert {name: own[0].days for name, own in assigned.items()} == {"s1": 1, "s2": 2}
    assert "line 3: 8 fits nobody, so the name was used" in warnings[0]
    assert "line 4: Nobody has no submission" in warnings[1]
    for rows in ["name,days\nLee,1", "email,name,days\nother@b.edu,Lee,1"]:
        with pytest.raises(UsageError, match="several"):
            assign(extensions_in(tmp_path, rows), entries)


@pytest.mark.parametrize(
    ("facts", "due", "extension", "days"),
    [
        ({"submitted": DUE + timedelta(minutes=15)}, DUE, {}, 0),
        ({"submitted": DUE + timedelta(minutes=16)}, DUE, {}, 1),
        ({"submitted": DUE + 3 * DAY, "recorded_due": DUE + DAY}, DUE, {}, 2),
        ({"submitted": DUE + 3 * DAY, "recorded_due": DUE + DAY}, DUE, {"days": 2}, 1),
        ({"submitted": DUE + 3 * DAY}, None, {"due": DUE + DAY}, 2),
        ({"submitted": DUE + 3 * DAY}, None, {"days": 2}, None),
        ({"marked_late": False}, None, {}, 0),
        ({"marked_late": True}, DUE, {"days": 2}, None),
        ({"marked_late": True}, DUE, {"submitted": DUE + DAY}, 1),
        ({}, DUE, {}, None),
    ],
)
def test_days_late(facts, due, extension, days):
    own = Extension("", {}, None, None, None)._replace(**extension)
    ruling = Deadlines(LateRule(10, 15), due, {"s": [own]}).ruling(Entry("s", [], None, **facts))
    assert (ruling.late and ruling.late.days) == days
    assert ruling.settled == (days is not None) != ("not applied" in ruling.note)
