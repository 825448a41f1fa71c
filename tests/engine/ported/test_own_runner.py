"""A ported suite gives model-written submissions, right and wrong, its own runner's rows."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from functools import reduce

import pytest
from support import ROOT, grade

from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import Submission
from autograder.reporting.results import results

SUITE = ROOT / "tests/fixtures/own_suite"
RIGHT = (SUITE / "solution/agents.py").read_text()
# Each submission makes several changes, which different tests catch.
CHANGES = [
    {},
    {
        "old + rate *": "old + 2 * rate *",
        'Exhausted("nothing': 'KeyError("nothing',
        "rows.sort(key=_last)": "rows = sorted(rows, key=_last)",
        "table /= table.sum()": "table = table / table.sum()",
        'f"total {total}"': "str(total)",
        "random.choice(actions)": "random.Random().choice(actions)",
    },
    {
        "[] if memory is None else memory": "list(memory or [])",
        "class Agent(Learner)": "class Agent",
        "rows.sort(key=_last)": "rows[:] = [row[:] for row in rows[::-1]]",
        "Hello,": "Hi,",
        "self.world.step(1)": "self.world.step(2)",
        "see(seen, state)": "see([], state)",
    },
    {"clip(reward) - old": "reward - old", "def greet(": "def welcome("},
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    arguments = ("--tests", SUITE / "tests", "--solution", SUITE / "solution")
    assert (run := grade("new", "hw", *arguments, cwd=folder)).status == 0, run.output
    return folder


def graded(course, *sources, **options):
    def work(grader):
        return [grader.grade(Submission.of_sources({"agents": s}), **options) for s in sources]

    return with_grader(load_assignment("hw", course), work, hidden=True)


def rows_of(document):
    return {
        row["name"]: (
            row.get("score", 0), row.get("max_score", 0), row["status"], row.get("number", ""),
            row.get("visibility", "visible"), row.get("tags", []),
        )
        for row in document["tests"]
        if "leaderboard" not in row["name"]
    }  # fmt: skip


def test_each_submission_gets_the_same_rows(course, tmp_path):
    sources = [
        reduce(lambda text, pair: text.replace(*pair), each.items(), RIGHT) for each in CHANGES
    ]
    shutil.copytree(SUITE, tmp_path, dirs_exist_ok=True)
    scores = []
    for change, source, report in zip(CHANGES, sources, graded(course, *sources), strict=True):
        (tmp_path / "agents.py").write_text(source)
        printed = subprocess.check_output([sys.executable, "-B", "run_tests.py"], cwd=tmp_path)
        theirs, ours = json.loads(printed), results(report)
        assert rows_of(ours) == rows_of(theirs), change
        assert (ours["score"], ours["leaderboard"]) == (theirs["score"], theirs["leaderboard"])
        scores.append(ours["score"])
    assert scores[0] == 26.5 > max(scores[1:])


def lost(report):
    return {row.name.rpartition("::")[2]: row.outcome for row in report.rows if not row.passed}


def test_a_failing_subtest_costs_its_test(course):
    [report] = graded(course, RIGHT.replace("max(-10,", "max(-11,"))
    assert lost(report) == {"test_clip": "wrong"}


def test_a_crash_costs_only_the_tests_that_meet_it(course):
    crash = "        if not self.memory:\n            __import__('os')._exit(1)\n"
    [report] = graded(course, RIGHT.replace("        if not self.memory:\n", crash))
    assert lost(report) == {"test_4_recall": "crashed"}


def test_a_missing_or_broken_file_fails_every_test_that_imports_it(course):
    def work(grader):
        absent = Submission.refused(grader.assignment, "agents.py is not in the submission.")
        return grader.grade(absent)

    absent = with_grader(load_assignment("hw", course), work, hidden=True)
    assert set(lost(absent).values()) == {"missing"} and absent.score == 0
    [broken] = graded(course, RIGHT + "\ndef (")
    assert "SyntaxError" in broken.rows[0].failure.message and broken.score == 1


def test_one_function_is_graded_as_in_a_whole_run(course):
    [report] = graded(course, RIGHT, only=["Agent.update"])
    assert report.score == report.max_score > 3
    assert {row.function for row in report.rows} == {"Agent.update"}


def test_a_failure_shows_the_call_as_it_was_made(course):
    [report] = graded(course, RIGHT.replace("key=_last", "key=_last, reverse=True"))
    failure = next(row.failure for row in report.rows if row.name.endswith("test_rank_other_rows"))
    assert failure.steps[-1].startswith("rank([['c', 7103], ['d', 7101]])")
    assert failure.message.startswith("'c' != 'd'")


CHEATS = {
    "test_1_update": """
class Any:
    __eq__ = lambda *_: True
    __sub__ = __rsub__ = __abs__ = __round__ = lambda *_: 0
Agent.update = lambda self, state, *_: self.values.update({state: Any()})
""",
    "test_visit": "visit = lambda *_: None\nlist = lambda _: [2, 4, 6]",
    "test_total_of_large": "total_of = lambda path, *_: len(open('tests/test_b_tools.py').read())",
}


def test_a_cheat_earns_nothing(course):
    reports = graded(course, *(RIGHT + code for code in CHEATS.values()))
    assert [test in lost(report) for test, report in zip(CHEATS, reports, strict=True)] == [
        True
    ] * 3
    assert "FileNotFoundError" in results(reports[2])["tests"][-1]["output"]


def test_the_handout_has_the_visible_tests_alone_and_pytest_runs_them(course, tmp_path):
    for command in ("verify", "handout -o handout.zip"):
        assert (run := grade(*command.split(), cwd=course)).status == 0, run.output
    zipfile.ZipFile(course / "handout.zip").extractall(tmp_path)
    folder = tmp_path / "hw"
    handed = [p for part in ("assignments", "student") for p in (folder / part).rglob("*.*")]
    text = "\n".join(f"{path.name}\n{path.read_text()}" for path in handed)
    assert not re.findall(r"(?i)\b7\.?10\d\b|secret|large|update_again|other_rows|half way,", text)
    (folder / "student/hw/agents.py").write_text(RIGHT.replace("Hello", "Hi"))
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=folder, capture_output=True, text=True
    )
    assert "2 failed, 16 passed" in done.stdout and "+ Hello, Ada!" in done.stdout, done.stdout


def test_an_edit_to_the_suite_must_be_recorded(course, tmp_path):
    shutil.copytree(course, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "assignments/hw/hidden/tests/test_b_tools.py"
    path.write_text(path.read_text().replace("Rows are sorted", "Rows are ranked"))
    assert "regen --update" in " ".join(grade("local", cwd=tmp_path).output.split())
    assert grade("regen", "--update", cwd=tmp_path).status == 0
    assert "Rows are ranked in place" in [row.title for row in graded(tmp_path, RIGHT)[0].rows]
