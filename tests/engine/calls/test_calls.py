"""A call goes from the check to the student and back, whatever came before it."""

import os
import shutil
import subprocess
import sys

import pytest
from miniature import SOLUTION, WRONG_AT_3, reports, write_course
from small_class import write_files
from support import ROOT, edit

from autograder.authoring.regen import regenerate
from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.solution import Solutions
from autograder.errors import CourseError
from autograder.parallel import no_progress
from autograder.reporting.results import results


def check(*lines, above="@weight(4)", more=""):
    body = "".join(f"    {line}\n" for line in lines)
    return f"{above}\ndef test_it(student, reference, x{more}):\n{body}"


def numbers(count):
    return f"cases: {{numbers: {[{'x': x} for x in range(1, count + 1)]}}}\n"


RIGHT = "assert student.double(x) == 2 * x"


@pytest.mark.parametrize(
    ("clock", "module"),
    [
        ("time.perf_counter()", "time"),
        ("datetime.datetime.now().timestamp()", "datetime"),
        ("os.times().elapsed", "os"),
    ],
)
def test_a_check_that_times_its_call_sees_the_time_pass(course, clock, module):
    lines = (f"start = {clock}", RIGHT, f"assert {clock} - start >= LEAST")
    assignment = course(check(*lines, above=f"import {module}\nLEAST = 0\n@weight(4)"), cases=True)
    edit(assignment.suite("public") / "test_a.py", "LEAST = 0", "LEAST = 0.05")
    slow = "import time\ndef double(x):\n    time.sleep(0.06)\n    return 2 * x\n"
    assert reports(assignment, slow)[0].score == 4


@pytest.mark.parametrize(
    ("accident", "outcome", "passed"),
    [("os._exit(0)", "crashed", 34), ("1 / 0", "error", 39), ("return 0", "wrong", 39)],
)
def test_an_accident_among_many_calls_falls_on_its_own_case(course, accident, outcome, passed):
    suite = check(RIGHT, above="@partial_credit(4)", more=", set_score=None")
    source = f"import os\ndef double(x):\n    if x == 35: {accident}\n    return 2 * x\n"
    [report] = reports(course(suite, cases=numbers(40)), source)
    [row] = report.rows
    assert (row.outcome, row.failure.case, row.score) == (outcome, "numbers-35", passed / 10)


def test_an_answer_that_passed_one_case_does_not_pass_another(course):
    always = "def double(x):\n    return {}\n".format
    graded = reports(course(check(RIGHT), cases=True), SOLUTION, always(2), always(6), SOLUTION)
    assert [report.rows[0].failed_cases for report in graded] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("set_up", "keep", "kept"),
    [
        ("GOT = {}", "GOT[x] = got", "GOT[3]"),
        ("GOT = None", "global GOT; GOT = got", "GOT"),
        ("class Got: pass", "Got.last = got", "Got.last"),
        ("GOT = []\ndef keep(got): GOT.append(got)", "keep(got)", "GOT[-1]"),
        ("GOT = []\nkeep = GOT.append", "keep(got)", "GOT[-1]"),
        ("def keep(got, seen=[]): seen.append(got); return seen", "keep(got)", "keep(0)[-2]"),
        ("from . import store", "store.got = got", "store.got"),
    ],
)
def test_a_check_that_keeps_an_answer_for_another_is_always_run(course, set_up, keep, kept):
    suite = check("got = student.double(x)", keep, above=f"{set_up}\n@weight(1)")
    suite += f"@weight(3)\ndef test_later():\n    assert {kept} == 6\n"
    assignment = course(suite, cases=True, **{"public/store": ""})
    graded = reports(assignment, SOLUTION, WRONG_AT_3, SOLUTION)
    assert [report.score for report in graded] == [4, 1, 4]


def test_a_check_that_reads_what_another_kept_is_always_run(course):
    suite = "@weight(1)\ndef test_first(student):\n    global ONE; ONE = student.double(0) + 1\n"
    suite += check("assert student.double(x) == 2 * x * ONE", above="@weight(3)")
    off_at_0 = "def double(x):\n    return 2 * x or 5\n"
    graded = reports(course(suite, cases=True), SOLUTION, off_at_0)
    assert [report.score for report in graded] == [4, 1]


def test_each_submission_gets_its_own_leaderboard_value(course):
    lines = ("got = student.double(x)", "set_leaderboard_value(got)", "assert got >= 2 * x")
    suite = check(
        *lines, above="@weight(4)\n@leaderboard('Most')", more=", set_leaderboard_value=None"
    )
    triple = SOLUTION.replace("2 * x", "3 * x")
    graded = reports(course(suite, cases=True), SOLUTION, triple, SOLUTION, WRONG_AT_3)
    assert [report.rows[0].leaderboard["value"] for report in graded] == [6, 9, 6, 0]


def test_a_result_does_not_depend_on_who_was_graded_before():
    assignment = load_assignment("mdp", ROOT)
    solutions = Solutions(assignment)
    right = {module: solutions.sources[module] for module in solutions.graded}
    wrong = [solutions.mistakes[id].applied_to(right) for id in ("count-lags", "in-place-sweep")]
    only = ["learn_from_trace", "evaluation_sweep"]

    def last_of(*sources):
        def work(grader):
            return [grader.grade(Submission.of_sources(s), only=only) for s in sources][-2:]

        return list(map(results, with_grader(assignment, work, hidden=False)))

    first = last_of(*wrong)
    assert [row["extra_data"]["mistakes"] for r in first for row in r["tests"]] == [
        [], ["count-lags"], ["in-place-sweep"], [],
    ]  # fmt: skip
    assert last_of(right, *wrong[::-1], *wrong) == first


@pytest.mark.parametrize("change", ["x.append(0)", "reference.double(x).pop()"])
def test_a_check_may_not_change_what_the_next_submission_gets(course, change):
    suite = check("assert student.double(x) == 2 * x", change)
    with pytest.raises(CourseError, match="test_it changes its case or an answer"):
        course(suite, cases="cases: {numbers: [{x: [1, 2, 3]}]}\n")


def test_a_check_runs_once_a_case(course):
    suite = check(
        "RUNS.append(x)", RIGHT, "assert RUNS == [1, 3][: len(RUNS)]", above="RUNS = []\n@weight(4)"
    )
    assignment = course(suite, cases=True)
    assert reports(assignment, SOLUTION)[0].score == 4


def test_keywords_reach_the_student_and_the_record(course, tmp_path):
    assignment = course(check("assert student.double(x=x) == reference.double(x=x)"), cases=True)
    shutil.rmtree(assignment.solution)
    right, wrong = reports(assignment, SOLUTION, WRONG_AT_3)
    assert (right.score, wrong.rows[0].failure.call) == (4, "double(x=case.x)")


@pytest.mark.parametrize("value", ["{frozenset([1])}", "b'ab'", "{(1, 2): bytearray(2)}", "[2j]"])
def test_a_value_arrives_as_itself(course, value):
    suite = (
        f"@weight(4)\ndef test_it(student):\n    assert repr(student.double(1)) == repr({value})"
    )
    assert reports(course(suite), f"def double(x): return {value}")[0].score == 4


def test_calls_that_json_would_confuse_have_answers_of_their_own(course):
    lines = [f"assert reference.double({x}) == student.double({x})" for x in ("[1, 0]", "(1, 0)")]
    assignment = course(check(*lines), cases=True)
    shutil.rmtree(assignment.solution)
    assert reports(assignment, SOLUTION)[0].score == 4


def test_catching_a_stop_does_not_undo_it(course):
    suite = "@weight(4)\ndef test_it(student):\n    pytest.raises(Exception, student.double, 1)"
    graded = reports(course(suite), "", "def double(x): import os; os._exit(0)")
    assert [report.rows[0].outcome for report in graded] == ["missing", "crashed"]


def test_a_cache_keyed_on_id_never_hits_by_chance(course):
    cached = "SEEN = {}\ndef double(x):\n    return SEEN.setdefault(id(x), 2 * x)"
    suite = check("assert student.double([x]) == [x, x]")
    assert reports(course(suite, cases=numbers(30)), cached)[0].score == 4


def test_an_endless_reference_is_stopped_and_named(course, tmp_path):
    assignment = course(check("assert student.double(x) == reference.double(x)"), cases=True)
    edit(assignment.folder / "assignment.yaml", "title: A", "title: A\nlimits: {cpu_seconds: 0.1}")
    edit(assignment.solution / "m.py", "return 2 * x", "while True: pass")
    with pytest.raises(CourseError, match=r"double in .* did not finish within 0.1 s"):
        regenerate(load_assignment("a", tmp_path), {}, no_progress)


@pytest.mark.parametrize("name", ["CS 188 [Fall]", "$HOME", "a::b"])
def test_a_course_may_lie_under_any_name(tmp_path, name):
    assert reports(write_course(tmp_path / name, check(RIGHT), cases=True), SOLUTION)[0].score == 4


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="it mounts a disk")
def test_a_full_disk_is_our_fault(course, tmp_path):
    assignment = course(check(RIGHT), cases=True)
    write_files(tmp_path / "sent", {"m.py": SOLUTION, "table.csv": "1," * 15_000})
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=16k tmpfs "$TMPDIR" && exec "$@"'
    command = ["unshare", "-m", "sh", "-c", script, "-", sys.executable, "-m", "autograder"]
    done = subprocess.run(
        [*command, "local", "sent"], cwd=assignment.course, env=os.environ | {"TMPDIR": str(disk)},
        capture_output=True, text=True,
    )  # fmt: skip
    assert (done.returncode, "No space left" in " ".join(done.stdout.split())) == (3, True)
