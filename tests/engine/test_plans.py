"""Calls sent together, and verdicts that are remembered, change no result."""

import pytest
from miniature import SOLUTION, WRONG_AT_3, reports
from support import ROOT, edit

from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.recent import Recent
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.solution import Solutions
from autograder.errors import CourseError
from autograder.reporting.results import results
from autograder.sandbox.client import Worker
from autograder.sandbox.protocol import Calls


def check(*lines, above="@weight(4)", more=""):
    body = "".join(f"    {line}\n" for line in lines)
    return f"{above}\ndef test_it(student, reference, x{more}):\n{body}"


def numbers(count):
    return f"cases: {{numbers: {[{'x': x} for x in range(1, count + 1)]}}}\n"


@pytest.fixture
def sent(monkeypatch):
    """How many calls each request held."""
    sizes, ask = [], Worker.ask

    def counting(worker, request, *limits):
        if isinstance(request, Calls):
            sizes.append(len(request.calls))
        return ask(worker, request, *limits)

    monkeypatch.setattr(Worker, "ask", counting)
    return sizes


RIGHT = "assert student.double(x) == 2 * x"
TWICE = """
import functools
def twice(test):
    @functools.wraps(test)
    def both(*a, **k):
        test(*a, **k)
        test(*a, **k)
    return both
@weight(4)
@twice"""
# Each check, and the sizes of the requests for its two cases.
FORMS = {
    "one call": (check(RIGHT), [2]),
    "after the reference": (check("y = reference.double(x)", "assert student.double(x) == y"), [2]),
    "repeated": (check("assert student.double.repeat(3, x) == [2 * x] * 3"), [2]),
    "two calls": (check(RIGHT, RIGHT), [1] * 4),
    "a loop": (check(f"for _ in 'ab': {RIGHT}"), [1] * 4),
    "a comprehension": (check("assert all(student.double(x) for _ in 'ab')"), [1] * 4),
    "an alias": (check("f = student.double", "assert f(f(x)) == 4 * x"), [1] * 4),
    "handed on": (check("assert sum(map(student.double, [x, x])) == 4 * x"), [1] * 4),
    "a decorator of its own": (check(RIGHT, above=TWICE), [1] * 4),
    "not every case": (check(f"if x > 1: {RIGHT}"), [1]),
    "a random argument": (check("assert student.double(1 + np.random.rand()) > 1"), [1, 1]),
    "a constant": (check(f"{RIGHT}, WHY", above="WHY = ('no', 1)\n@weight(4)"), [2]),
    "a large argument": (check("assert student.double(np.full(20_000, x))[0] == 2 * x"), [1, 1]),
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_calls_go_together_only_where_that_keeps_them_the_same(course, sent, form):
    suite, sizes = FORMS[form]
    [report] = reports(course(suite, cases=True), SOLUTION)
    assert (report.score, sent) == (4, sizes)


@pytest.mark.parametrize(
    ("clock", "module"),
    [("time.perf_counter()", "time"), ("datetime.datetime.now().timestamp()", "datetime")],
)
def test_a_check_that_times_its_call_sees_the_time_pass(course, clock, module):
    lines = (f"start = {clock}", RIGHT, f"assert {clock} - start >= LEAST")
    assignment = course(check(*lines, above=f"import {module}\nLEAST = 0\n@weight(4)"), cases=True)
    edit(assignment.suite("public") / "test_a.py", "LEAST = 0", "LEAST = 0.05")
    slow = "import time\ndef double(x):\n    time.sleep(0.06)\n    return 2 * x\n"
    assert reports(assignment, slow)[0].score == 4


def test_a_call_that_turns_out_otherwise_is_made_anew(course, monkeypatch):
    monkeypatch.setattr("numpy.turns", None, raising=False)  # state where nobody would look
    above = "import itertools\nnp.turns = itertools.count()\n@weight(4)"
    # The first three runs only look ahead.
    suite = check("y = x + (next(np.turns) >= 3)", "assert student.double(y) == 2 * y", above=above)
    right_as_foreseen = "def double(x):\n    return 2 * x if x in (1, 3) else 0\n"
    graded = reports(course(suite, cases=True), SOLUTION, right_as_foreseen)
    assert [report.score for report in graded] == [4, 0]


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


def test_a_remembered_pass_keeps_its_leaderboard_value(course):
    lines = ("got = student.double(x)", "set_leaderboard_value(got)", "assert got >= 2 * x")
    suite = check(
        *lines, above="@weight(4)\n@leaderboard('Most')", more=", set_leaderboard_value=None"
    )
    triple = SOLUTION.replace("2 * x", "3 * x")
    graded = reports(course(suite, cases=True), SOLUTION, triple, SOLUTION, WRONG_AT_3)
    assert [report.rows[0].leaderboard["value"] for report in graded] == [6, 9, 6, 0]


def test_every_check_of_mdp_sends_its_calls_together(sent):
    assignment = load_assignment("mdp", ROOT)
    solution = Submission.of_sources(Solutions(assignment).sources)
    report = with_grader(assignment, lambda grader: grader.grade(solution), hidden=True)
    assert (report.score, sent) == (100, [row.cases for row in report.rows])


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


def test_only_the_most_recent_verdicts_are_kept():
    recent = Recent(2)
    for key in "abac":
        recent.keep(key, key.upper())
    assert recent == {"a": "A", "c": "C"}
