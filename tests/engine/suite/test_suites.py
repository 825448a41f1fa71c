"""What authors may write in a suite, in real miniature runs."""

import subprocess
import sys
import textwrap

import pytest
from miniature import CASES, SOLUTION, WRONG_AT_3, reports
from support import edit, grade

from autograder.errors import CourseError
from autograder.reporting.results import results, to_json

CHECK = "@weight(4)\ndef test_it(student):\n    assert student.double(3) == 6\n"

# Each suite, with what WRONG_AT_3 earns of its 4 points.
STYLES = {
    "plain assert": (CHECK, 0),
    "numpy weight": (CHECK.replace("(4)", "(np.int64(4))"), 0),
    "pytest.approx": (CHECK.replace("== 6", "== pytest.approx(6)"), 0),
    "xfail excuses nothing": (f"@pytest.mark.xfail\n{CHECK}", 0),
    "unknown mark": (f"@pytest.mark.tricky\n{CHECK}", 0),
    "skip on a wrong answer": ("""
        @weight(4)
        def test_it(student):
            if student.double(3) != 6:
                pytest.skip("not yet")
        """, 0),
    "parametrize counts its weight once": ("""
        @weight(4)
        @pytest.mark.parametrize("x", [1, 3, 5])
        @pytest.mark.parametrize(["sign"], [(1,), (-1,)])
        def test_it(student, reference, x, sign):
            assert student.double(sign * x) == reference.double(sign * x)
        """, 0),
    "partial credit": ("""
        @partial_credit(4)
        def test_it(student, set_score=None):
            set_score(np.sum([student.double(x) == 2 * x for x in range(4)]))
        """, 3),
    "partial credit for each parameter": ("""
        @pytest.mark.parametrize("x", [3, 1])
        @partial_credit(4)
        def test_it(student, x, set_score):
            set_score(4 if student.double(x) == 2 * x else 1)
        """, 2.5),
    "partial credit, then a failure": ("""
        @partial_credit(4)
        def test_it(student, set_score):
            set_score(1)
            assert student.double(3) == 6
            set_score(40)
        """, 1),
    "class": ("""
        class Shared:
            @weight(2)
            def test_it(self, student):
                assert student.double(self.x) == 2 * self.x
        class TestOne(Shared):
            x = 1
        class TestThree(Shared):
            def setup_method(self):
                self.x = 3
        """, 2),
    "unittest": ("""
        class Doubling(unittest.TestCase):
            @classmethod
            def setUpClass(cls):
                cls.two = cls.student.double(1)
            @weight(1)
            def test_one(self):
                self.assertEqual(self.two, 2)
            @weight(3)
            def test_three(self):
                self.assertEqual(self.student.double(3), self.reference.double(3))
        """, 1),
    "unittest subtests": ("""
        class Doubling(unittest.TestCase):
            @weight(4)
            def test_it(self):
                for x in (1, 3, 5):
                    with self.subTest(x=x):
                        self.assertEqual(self.student.double(x), 2 * x)
        """, 0),
    "unittest subtests with partial credit": ("""
        class Doubling(unittest.TestCase):
            @partial_credit(4)
            def test_it(self, set_score=None):
                for earned, x in enumerate((1, 2, 4, 3), 1):
                    with self.subTest(x=x):
                        self.assertEqual(self.student.double(x), 2 * x)
                        set_score(earned)
        """, 3),
    "a fixture that calls the student": ("""
        @pytest.fixture(scope="session")
        def three():
            yield 3
        @pytest.fixture(scope="module")
        def answer(student, three):
            return student.double(three)
        @weight(4)
        def test_it(answer, tmp_path, monkeypatch):
            assert answer == 6
        """, 0),
    "a check that trips over a fixture's answer": ("""
        @pytest.fixture
        def answer(student):
            return student.double(3)
        @weight(4)
        def test_it(answer):
            assert 6 / answer == 1
        """, 0),
    "a failure in teardown": ("""
        @pytest.fixture
        def answers():
            yield (found := [])
            assert found == [6]
        @weight(4)
        def test_it(student, answers):
            answers.append(student.double(3))
        """, 0),
}  # fmt: skip
if hasattr(pytest, "Subtests"):
    STYLES["subtests"] = ("""
        @weight(4)
        def test_it(student, subtests):
            for x in (1, 3, 5):
                with subtests.test(x=x):
                    assert student.double(x) == 2 * x
        """, 0)  # fmt: skip


@pytest.mark.parametrize("style", STYLES)
def test_styles_of_check(course, style, capfd):
    suite, earned = STYLES[style]
    graded = reports(
        course(suite), SOLUTION, WRONG_AT_3, SOLUTION, SOLUTION.replace("return", "1/0*")
    )
    assert [report.score for report in graded[:3]] == [4, earned, 4]
    assert graded[3].score <= 1
    assert not any(report.has_fault for report in graded)
    assert all(to_json(results(report)) for report in graded)
    assert capfd.readouterr() == ("", "")


def test_plain_pytest_runs_every_style_against_the_solution(course, tmp_path):
    suites = {f"public/test_{i}": suite for i, (suite, _) in enumerate(STYLES.values())}
    hidden = "from ..public import test_a\ntest_again = again(test_a.test_it)"
    course(
        "@weight(4)\ndef test_it(student, x):\n    assert student.double(x) == 2 * x",
        hidden,
        4,
        True,
    )
    course(None, None, 4, **suites)
    edit(tmp_path / "assignments/a/assignment.yaml", "title", f"{CASES}title")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--import-mode=importlib",
        "-Werror::DeprecationWarning",
    ]
    assert subprocess.run(command, cwd=tmp_path).returncode == 0
    edit(tmp_path / "solution/a/m.py", "2 * x", "x + 1")
    done = subprocess.run([*command, "assignments/a/hidden"], cwd=tmp_path, capture_output=True)
    assert b"1 failed, 1 passed" in done.stdout


def test_the_example_of_a_check_needs_no_cases_decorator(course):
    suite = '''
        @weight(4)
        def test_it(student, reference, x):
            """It doubles."""
            expect_close(student.double(x), reference.double(x))
        '''
    [row] = reports(course(suite, cases=True), WRONG_AT_3)[0].rows
    assert (row.title, row.cases, row.failed_cases) == ("It doubles", 2, 1)
    assert row.failure.case == "numbers-2"


def test_a_plain_assert_shows_the_call_and_both_answers_but_no_source(course, tmp_path):
    suite = """
        @weight(4)
        def test_it(student, reference):
            assert student.double(3) == reference.double(3)
        """
    (tmp_path / "m.py").write_text(WRONG_AT_3)
    output = grade("local", "m.py", "--trust", cwd=course(suite).course).output
    assert "double(3)" in output
    assert "It returned 0, and the reference returns 6." in output
    assert "assert" not in output


@pytest.mark.parametrize("order", [1, -1])
def test_all_decorators_stack_in_any_order(course, order):
    decorators = [
        "@number(7.1)", "@visibility('after_due_date')", "@tags('easy', 'double')",
        "@hide_errors('Think again')", "@leaderboard('Size', 'asc')", "@partial_credit(4)",
    ]  # fmt: skip
    suite = "\n".join(decorators[::order]) + textwrap.dedent("""
        def test_it(student, set_score, set_leaderboard_value):
            set_leaderboard_value(np.int64(student.double(5)))
            set_score(1.5)
            assert student.double(3) == 6, "the secret is 6"
        """)
    document = results(reports(course(suite), WRONG_AT_3)[0])
    [row] = document["tests"]
    assert (row["score"], row["max_score"], row["number"]) == (1.5, 4, "7.1")
    assert (row["visibility"], row["tags"]) == ("after_due_date", ["easy", "double"])
    assert "Think again" in row["output"]
    assert "secret" not in to_json(document)
    assert document["leaderboard"] == [{"name": "Size", "value": 10, "order": "asc"}]


def test_again_scales_partial_credit_to_its_own_weight(course):
    hidden = "from ..public import test_a\ntest_it = weight(6)(again(test_a.test_it))"
    right, wrong = reports(course(STYLES["partial credit"][0], hidden, 6), SOLUTION, WRONG_AT_3)
    assert [row.score for row in right.rows] == [4, 6]
    assert [row.score for row in wrong.rows] == [3, 4.5]


def test_conftest_and_helpers_serve_both_suites(course):
    suite = """
        from ..public.helpers import SIX
        @weight(4)
        def test_it(student, three, x):
            assert student.double(three) == SIX
        """
    others = {
        "conftest": "@pytest.fixture\ndef three():\n    return 3",
        "public/helpers": "SIX = 6",
    }
    graded = reports(course(suite, suite, 4, cases=True, **others), SOLUTION, WRONG_AT_3)
    assert [report.score for report in graded] == [8, 0]


@pytest.mark.parametrize("mark", ["skip", "skipif(True, reason='')", "parametrize('x', [])"])
def test_a_skipped_check_keeps_its_row_and_earns_nothing(course, mark):
    suite = f"@pytest.mark.{mark}\n" + CHECK.replace("(student)", "(student, x)")
    [row] = reports(course(suite), SOLUTION)[0].rows
    assert (row.outcome, row.score, row.max_score) == ("skipped", 0, 4)


def test_a_check_that_breaks_on_any_answer_is_our_fault(course):
    [row] = reports(course(CHECK.replace("== 6", "== sixx")), SOLUTION)[0].rows
    assert row.outcome == "fault"
    assert "sixx" in row.failure.staff_detail


UNITTEST = (
    "class T(unittest.TestCase):\n    @cases('numbers')\n    @weight(4)\n    def test_it(self): ..."
)
BROKEN = {
    "": "public holds no checks. Add",
    "def test_it(:": r"test_a.py, line 2: SyntaxError",
    "x = 1\nundefined": r"test_a.py, line 3: NameError",
    "import sys; sys.exit(0)": r"test_a.py, line 2: SystemExit",
    "from m import double": r"test_a.py, line 2: .* its `student` argument",
    "pytest.importorskip('absent')\n" + CHECK: "holds no checks",
    CHECK.replace("@weight(4)", ""): r"test_a.py::test_it: .* Put @weight",
    CHECK.replace("(4)", "('4')"): "needs a weight",
    CHECK.replace("(4)", "(3)"): r"add up to 3, but `points.public` in .*assignment.yaml is 4",
    "@visibility('hiden')\n" + CHECK: r"test_it: 'hiden' is not a visibility. Use one of",
    "@hide_errors\n" + CHECK: r"test_a.py::test_it: @hide_errors needs parentheses",
    "@cases\n" + CHECK: r"test_a.py, line \d: .* takes the names of sets",
    "@cases('absent')\n" + CHECK: r"set `absent`.* in .*assignment.yaml.* `grade regen --update`",
    "@tags(['a'])\n" + CHECK: "tags are texts",
    "@leaderboard('a', 'up')\n" + CHECK: "'asc' or 'desc'",
    "@pytest.mark.parametrize('y', [1])\n" + CHECK: "test_a.py.* no argument 'y'",
    CHECK.replace("def", "async def"): "cannot be async",
    CHECK.replace("assert", "yield"): "test_a.py.*yield",
    CHECK.replace("(student)", "(student, typo)"): "test_it takes `typo`, which is neither",
    CHECK.replace("double", "triple"): r"triple, .* does not list.*\n.*test_a.py::test_it",
    "@visibility('hidden')\nclass TestIt:\n" + textwrap.indent(CHECK, " "): "on each method",
    UNITTEST: "unittest method cannot take @cases",
}


@pytest.mark.parametrize(("suite", "message"), BROKEN.items(), ids=range(len(BROKEN)))
def test_a_broken_suite_names_the_file_and_the_remedy(course, suite, message):
    with pytest.raises(CourseError, match=message):
        reports(course(suite), SOLUTION)


@pytest.mark.parametrize(
    "file", ["conftest", "public/conftest", "public/helpers", "public/symptoms"]
)
@pytest.mark.parametrize("code", ["1 / 0", "def ("])
def test_a_broken_file_beside_the_suite_is_named(course, file, code, capfd):
    assignment = course("from . import helpers\n" + CHECK, **{"public/helpers": "", file: code})
    with pytest.raises(CourseError, match=f"{file}.py, line 2: "):
        reports(assignment, SOLUTION)
    assert capfd.readouterr() == ("", "")


def test_a_hidden_check_cannot_be_visible(course):
    with pytest.raises(CourseError, match="hidden check cannot be visible"):
        reports(course(CHECK, "@visibility('visible')\n" + CHECK, 4), SOLUTION)


def test_cases_that_were_never_drawn_say_how_to_draw_them(course):
    assignment = course(CHECK.replace("(student)", "(student, x)"), cases=True)
    assignment.record("public").unlink()
    with pytest.raises(CourseError, match=r"has no cases\. Run `grade regen --update`"):
        reports(assignment, SOLUTION)


def test_asserts_cannot_be_switched_off(course):
    run = grade("local", "solution", cwd=course(CHECK).course, env={"PYTHONOPTIMIZE": "1"})
    assert run.status == 2
    assert "PYTHONOPTIMIZE" in run.output
