import zoneinfo
from datetime import datetime, timedelta, timezone
from importlib.metadata import requires

import pytest

from autograder.classroom.dates import read_moment, zone_named
from autograder.classroom.entries import Entry, Facts
from autograder.classroom.extensions import Extension
from autograder.classroom.remembered_sheets import ADJUST, EXTENSIONS, Sheet, grants_of
from autograder.classroom.sheets import MAX_BYTES
from autograder.classroom.standings import ruling_for, standing_of
from autograder.course.manifest import LateRule
from autograder.errors import UsageError
from autograder.reporting.class_results import Adjustment, Marks, Student

PACIFIC = timezone(timedelta(hours=-7))
DUE = datetime(2025, 5, 20, 23, 59, tzinfo=PACIFIC)
DAY = timedelta(days=1)


@pytest.mark.parametrize(
    "text",
    [
        "2025-05-20 23:59", "2025-05-20T23:59:00-07:00", "2025-05-21T06:59:00.000Z",
        "2025-05-21 06:59 UTC", "2025/5/20  23:59 -0700", "5/20/2025 11:59 PM", "20.05.2025 23:59",
        "May 20, 2025 at 11:59pm", "20-May-2025 23:59", "5/21/2025 12:59 AM -06",
        "5/20/25 23:59", "20-May-25 23:59", "20.05.25 23:59", "Tuesday, May 20th, 2025 11:59 PM",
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
        ("6/2/25", "could be 2025-02-06 or 2025-06-02"),
        ("25-05-27", "could be 2025-05-27 or 2027-05-25"),
        ("27-May", "not a date"),
        ("2025-05-20 23:59", "no time zone"),
        *((text, "not a date") for text in ["", "soon", "2025-02-30", "2025-05-20 25:00", "45797"]),
    ],
)
def test_a_doubtful_moment_is_refused(text, why):
    with pytest.raises(UsageError, match=f"--due: .*{why}"):
        read_moment(text, None, "--due")


def test_zones_are_known_on_a_system_that_has_none_as_on_windows():
    assert any(line.startswith("tzdata") and "win32" in line for line in requires("bellmark"))
    pytest.importorskip("tzdata")
    zoneinfo.reset_tzpath([])
    try:
        assert read_moment("2025-05-20 23:59", zone_named("America/Vancouver"), "") == DUE
    finally:
        zoneinfo.reset_tzpath()


def entries():
    people = {
        "s1": [Student("Lee", "a@b.edu", "007")],
        "s2": [Student("Lee"), Student("Zoë Ng", "zoe.ng@b.edu")],
        "s3": [Student("parkmin", sid="4711", canvas_id="4711")],
    }
    return [Entry(Facts(name, students), list) for name, students in people.items()]


def read(tmp_path, content, option=EXTENSIONS, among=None):
    """What the file gives each submission, and the warnings."""
    path, warnings = tmp_path / "more.csv", []
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    sheet = Sheet.read(option, path, "America/Los_Angeles", warnings)
    grants = grants_of([sheet], [], among or entries(), warnings)
    return grants.extensions or grants.adjustments, warnings


@pytest.mark.parametrize(
    "content",
    [
        "email,days\na@b.edu,1.5",
        "\ufeffE-mail, Extra days ,Reason\r\n\r\n a@b.edu , 1.5 days,flu\r\n,,\r\nc@b.edu,,\r\n",
        "Extensions, week 3\n\nEmail;Days\na@b.edu;1,5\n",
        'days\temail\r"1.50"\ta@b.edu\r',
        "sid,section,days,notes\n7.0,2,1.5,ill since 5/19\nsid,section,days,notes\n",
    ],
)
def test_forms_of_one_file(tmp_path, content):
    given, warnings = read(tmp_path, content)
    assert ([e.days for e in given["s1"]], len(given), warnings) == ([1.5], 1, [])


def test_what_is_not_used_is_named(tmp_path):
    _, warnings = read(tmp_path, "email,days,Approved by,why\na@b.edu,1,Ms Ito,\nc@b.edu,,,flu")
    assert "line 3 was not used" in warnings[0]
    assert "`Approved by` was not read" in warnings[1]


def test_a_date_that_could_be_read_two_ways_follows_the_others_in_its_file(tmp_path):
    for other, month in {"5/27/25 23:59": 6, "27/5/25": 2}.items():
        given, _ = read(tmp_path, f"submission,due\ns1,6/2/25\ns2,{other}\ns3,27-May-25")
        assert [given[name][0].due.month for name in ("s1", "s2", "s3")] == [month, 5, 5]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("a@b.edu,2", "no header"),
        ("email,Due date,Extended due date\na,2025-05-20,2025-05-27", "`Extended due date` holds"),
        ("email,Until\na,May 27", "`Until` holds"),
        ("email,days,Hours\na,,48", "`Hours` holds"),
        ("email,days,More\na,1,one week", "`More` holds"),
        ("email,days,\na,1,2", "column number 3 holds"),
        ("a@b.edu,2\nemail,days\nc,1", "line 1 is above the header"),
        ("email,due\na,5/27/25\nb,27/5/25\nc,6/2/25", "line 4: '6/2/25' could be"),
        ("email,sid,days\na@b.edu,4711,1", "different students"),
        ("name,days\nLee,1", "several"),
        ("email,name,days\nother@b.edu,Lee,1", "several"),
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
        read(tmp_path, content)


def test_a_line_finds_its_student_or_says_so(tmp_path):
    rows = 'name,sid,days\nLee,7,1\n"ng,  zoe\u0308",8,2\nNobody,,3\nMin Park,,4\n'
    given, warnings = read(tmp_path, rows)
    assert {name: own[0].days for name, own in given.items()} == {"s1": 1, "s2": 2, "s3": 4}
    assert "line 3: 8 fits nobody, so the name was used" in warnings[0]
    assert "line 4: Nobody has no submission" in warnings[1]


def test_a_misspelt_student_has_no_final_score(tmp_path):
    read(tmp_path, "email,days\nzoe.ngg@b.edu,1\nnobody@b.edu,1", among=(everyone := entries()))
    assert [bool(entry.doubts) for entry in everyone] == [False, True, False]


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("2", 2),
        ("(2)", -2),
        ("２.５E+00", 2.5),
        ("+2 pts", 2),
        ("−1.5", -1.5),
        ('"-1,5"', -1.5),
        ("'-.5", -0.5),
    ],
)
def test_spellings_of_points(tmp_path, text, points):
    given, _ = read(tmp_path, f"Email,Points,Reason,Notes\na@b.edu,{text},Style,private", ADJUST)
    assert given == {"s1": [Adjustment(points, "Style")]}


def test_a_students_lines_add_up_and_a_groups_count_once(tmp_path):
    lines = "a@b.edu,1,x\na@b.edu,2,y\nlee@b.edu,5,z\nzoe.ng@b.edu,5,z"
    everyone = entries()
    everyone[1].students[0] = Student("Lee", "lee@b.edu")
    given, _ = read(tmp_path, f"email,points,reason\n{lines}", ADJUST, everyone)
    assert given == {"s1": [(1, "x"), (2, "y")], "s2": [(5, "z")]}
    with pytest.raises(UsageError, match="a group has one score"):
        read(tmp_path, "email,points\nlee@b.edu,1\nzoe.ng@b.edu,2", ADJUST, everyone)


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        *(
            (f"nobody,{text}", "not a number of points")
            for text in ["nan", "10%", '"1,500"', "3/5"]
        ),
        ("a@b.edu,1\nA@b.edu,1", "line 3 repeats"),
    ],
)
def test_a_doubtful_adjustment_is_refused(tmp_path, lines, why):
    with pytest.raises(UsageError, match=why):
        read(tmp_path, f"email,points\n{lines}", ADJUST)


@pytest.mark.parametrize(("points", "score"), [(5, 14), (-1, 8), (-20, 0)])
def test_an_adjustment_comes_after_the_late_rule(points, score):
    entry = Entry(Facts("s", [], submitted=DUE + DAY, due=DUE), None)
    standing = standing_of(entry, Marks(10), LateRule(10), [], [Adjustment(points, "")])
    assert (standing.marks.raw_score, standing.score) == (10, score)


def test_an_extension_into_the_past_is_questioned():
    entry = Entry(Facts("s", [], submitted=DUE + DAY, due=DUE), None)
    standing = standing_of(entry, Marks(10), LateRule(10), [Extension("", DUE - 358 * DAY)], [])
    assert standing.attention == ["not-final"]


def test_a_remembered_due_date_keeps_its_zone():
    due = read_moment("2025-03-08 23:59", zone_named("America/Los_Angeles"), "")
    facts = Facts.restored(Facts("s", [], due=due).stored())
    assert str(facts.due + DAY) == "2025-03-09 23:59:00-07:00"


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
    own = Extension("", **extension)
    ruling = ruling_for(Facts("s", [], due=due, **facts), LateRule(10, 15), [own])
    assert ruling.days == days
    assert ruling.settled == (days is not None) != ("not applied" in ruling.note)
