"""What a report says first, what it calls to do, and whether its debugging lines work."""

import shutil
import subprocess
import sys

import pytest
from miniature import reports
from small_class import write_files
from support import ROOT, submission

from autograder.authoring.regen import regenerate
from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import Submission, read_submission
from autograder.parallel import no_progress
from autograder.reporting import feedback, html, terminal
from autograder.rl.episodes import generator

RAISE = "    raise NotImplementedError  # your code replaces this line\n"
CHECK = "@weight(4)\ndef test_it(student, reference, x):\n    assert student.double(x) == 2 * x"
DEFAULTDICT = """
from collections import defaultdict

def learn_from_trace(trace, n_states, n_actions, gamma, c):
    Q, N = defaultdict(lambda: np.zeros(n_actions)), defaultdict(int)
    for s, a, r, t, done in trace:
        N[s, a] += 1
        Q[s][a] += c / (c + N[s, a]) * (r + (0 if done else gamma * Q[t].max()) - Q[s][a])
    return Q
"""
WRONG = {
    "plain": "def learning_rate(n, c): return 1 / (3 + len(str(n)))",
    "rng": "def epsilon_greedy(Q, s, epsilon, rng): return int(rng.integers(Q.shape[1]))",
    "global chance": "own = np.random.default_rng()\n"
    "def learning_rate(n, c): return own.random() + np.random.rand()",
    "defaultdict": DEFAULTDICT,
}


def text_of(report):
    return "\n".join(line.text for line in terminal.render(report, 200))


def test_only_an_untouched_stub_is_to_do(course):
    bodies = [
        f'    """Doubles."""\n{RAISE}',
        f"{RAISE}    return 2 * x\n",
        f"    y = 2 * x\n{RAISE}",
        "    return helper(x)\ndef helper(x):\n    raise NotImplementedError\n",
    ]
    found = reports(course(CHECK, cases=True), *(f"def double(x):\n{body}" for body in bodies))
    assert [report.rows[0].outcome for report in found] == ["todo", "error", "error", "error"]
    for report, line in zip(found[1:], (2, 3, 4), strict=True):
        assert f"NotImplementedError at m.py, line {line}" in text_of(report)
        assert "to do" not in text_of(report).lower()


def test_a_stub_that_is_given_some_code_is_to_do_until_more_is_added(course, tmp_path):
    course(CHECK, cases=True)
    given = "def double(x):\n    y = x\n"
    solution = f"{given}    # BEGIN SOLUTION\n    return 2 * y\n    # END SOLUTION\n"
    assignment = load_assignment("a", write_files(tmp_path, {"solution/a/m.py": solution}))
    regenerate(assignment, {}, no_progress, certify=False)
    found = reports(assignment, given + RAISE, f"{given}    y *= 2\n{RAISE}")
    assert [report.rows[0].outcome for report in found] == ["todo", "error"]


def test_a_misnamed_function_is_suggested(course):
    [report] = reports(course(CHECK, cases=True), "def Double(x):\n    return 2 * x\n")
    assert "It has Double: is that meant to be it?" in text_of(report)


def test_the_smallest_case_of_any_check_is_shown(course):
    suite = """
    @weight(2)
    def test_long(student):
        assert student.double([1, 2, 3]) == [1, 2, 3] * 2
    @weight(2)
    @pytest.mark.parametrize("x", [[4, 5], [6]])
    def test_short(student, x):
        assert student.double(x) == x * 2
    """
    [report] = reports(course(suite), "def double(x):\n    return x\n")
    assert "print(double([6]))" in text_of(report)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder, assignment = tmp_path_factory.mktemp("work"), load_assignment("mdp", ROOT)

    def report_of(grader, name):
        work = submission(folder / name, q_learning=WRONG[name])
        report = grader.grade(read_submission(work, assignment), trusted=True)
        report.work = str(work)
        return report

    return with_grader(assignment, lambda g: {n: report_of(g, n) for n in WRONG}, hidden=False)


def test_a_defaultdict_has_a_row_for_every_state(graded):
    assert graded["defaultdict"].score == 40


def test_a_function_that_fails_through_another_takes_one_line(graded):
    for text in (text_of(graded["plain"]), html.page(graded["plain"]).partition("<h1>")[2]):
        assert text.index("Fix first: learning_rate") < text.index("evaluation_sweep")
        assert text.count("learn_from_trace") == 1
        assert "see learning_rate" in text


def pasted(report):
    row = terminal.failures_to_explain(report)[0]
    [block] = [b for b in feedback.blocks_for(row, report) if b.heading == "Debug it in Python"]
    run = subprocess.run(
        [sys.executable, "-"], input=block.text, cwd=ROOT, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return row, block.text, run.stdout.splitlines()[-1]


@pytest.mark.parametrize("name", ["plain", "global chance"])
def test_the_debugging_lines_give_the_answer_that_was_graded(graded, name):
    row, text, printed = pasted(graded[name])
    assert float(printed) == row.failure.facts["got"]
    assert ("replay" in text) == (name == "global chance")


def test_the_debugging_lines_repeat_the_draws_of_the_generator(graded):
    row, _, printed = pasted(graded["rng"])
    Q, draws = row.failure.arguments["Q"], row.failure.arguments["draws"]
    rng = generator(draws + Q.size)
    assert printed == str([int(rng.integers(Q.shape[1])) for _ in range(draws)])


def test_two_mistakes_at_once_are_named_without_the_solution(course, tmp_path):
    solution = "def double(x):\n    # BEGIN SOLUTION\n    return 2 * x + 0.25\n    # END SOLUTION\n"
    mistakes = {"triples": ("2 * x", "3.1 * x"), "subtracts": ("+ 0.25", "- 0.25")}
    check = "@weight(4)\ndef test_it(student, reference, x):\n"
    course(check + "    expect_close(student.double(x), reference.double(x))", cases=True)
    files = {"solution/a/m.py": solution}
    for name, change in mistakes.items():
        files[f"solution/a/mistakes/{name}.py"] = (
            f'"""It {name}."""\nCHANGES = [{("double", *change)}]'
        )
    assignment = load_assignment("a", write_files(tmp_path, files))
    regenerate(assignment, {}, no_progress, certify=False)
    shutil.rmtree(tmp_path / "solution")
    sources = [f"def double(x):\n    return {text}" for text in ("x * 3.1 - 0.25", "x * 3.1 - 0.5")]

    def work(grader):
        return [grader.grade(Submission.of_sources({"m": s}), trusted=True) for s in sources]

    found = with_grader(assignment, work, hidden=False)
    assert [report.rows[0].mistakes for report in found] == [["subtracts", "triples"], []]


@pytest.mark.parametrize(
    ("function", "body"),
    [
        ("policy_value", "(mdp, policy): return np.zeros(mdp.n_states)"),
        ("improve_policy", "(mdp, policy, U): return np.full(mdp.n_states, mdp.n_actions - 1)"),
    ],
)
def test_code_that_does_next_to_nothing_is_given_no_name(tmp_path, function, body):
    assignment = load_assignment("mdp", ROOT)
    work = read_submission(
        submission(tmp_path, policy_iteration=f"def {function}{body}"), assignment
    )
    report = with_grader(
        assignment, lambda grader: grader.grade(work, only=[function], trusted=True), hidden=False
    )
    assert report.score < report.max_score
    assert not any(row.mistakes for row in report.rows)
