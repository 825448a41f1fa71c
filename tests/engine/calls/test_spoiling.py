"""Whatever a submission does costs only the functions that it touches, with a plain message."""

import sys
import textwrap

import pytest
from support import SOLUTION, edit, grade_local, submission
from warm import grade_warm, quick_course

PLANNING = {
    "evaluation_sweep",
    "policy_value",
    "action_values",
    "improve_policy",
    "policy_iteration",
}
# The first function of its file, which no other calls, and the one that is graded next.
VICTIM, NEXT = "utilities_and_policy", "learning_rate"
ENDLESS = "It did not finish within 0.5 s of CPU time"
ENDS_ITS_WORKER = "raise ValueError"
MEMORY = "It used more than 60 MB of memory"
EQUAL = "class Equal({}):\n    __eq__ = __le__ = __lt__ = lambda *_: True\n    __hash__ = None\n"

BODIES = {
    "endless loop": ("while True: pass", "timeout", ENDLESS),
    "endless loop in a bare except": (
        "while True:\n    try:\n        while True: pass\n    except: pass", "timeout", ENDLESS,
    ),
    "endless loop in C": ("import itertools; sum(itertools.repeat(0))", "timeout", ENDLESS),
    "endless prints": ("while True: print(Q)", "timeout", "It printed [["),
    "sleep": ("import time; time.sleep(999)", "timeout", "It slept or waited"),
    "os._exit": ("import os; os._exit(0)", "crashed", "It ended Python itself"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crashed", "with a crash (SIGSEGV"),
    "sys.exit": ("exit(0)", "error", "do not call exit()"),
    "KeyboardInterrupt": ("raise KeyboardInterrupt", "error", "It raised KeyboardInterrupt"),
    "SkipTest": ("import unittest; raise unittest.SkipTest('no')", "error", "raised SkipTest: no"),
    "unprintable exception": (
        "class Odd(BaseException): __str__ = None\nraise Odd", "error", "It raised Odd",
    ),
    "input": ("input('Q? ')", "error", "Nobody is there to answer input()"),
    "recursion": (f"return {VICTIM}(Q)", "error", "Does a function call itself without end?"),
    "recursion without a limit": (
        f"import sys; sys.setrecursionlimit(10**8); return {VICTIM}(Q)",
        "crashed timeout", "went wrong It ",  # which limit it meets first depends on the Python
    ),
    "growing list": ("x = []\nwhile True: x.append(b'x' * 10**6)", "crashed", MEMORY),
    "growing global": (
        "global x; x = []\nwhile True: x.append([0.0] * 200)", "crashed", MEMORY,
    ),
    "huge array": ("np.ones((10**6, 10**6))", "crashed", MEMORY),
    "closed pipes": ("import os; os.closerange(0, 200)", "crashed", "It ended Python"),
    "NaN": ("return Q.max(1) * np.nan, Q.argmax(1)", "wrong", "U[0] is nan"),
    "None": ("pass", "wrong", "is a `return` missing?"),
    "text": ("return 'U', 'policy'", "wrong", "U should be an array of shape (3,), but is 'U'"),
    "numbers as text": ("return Q.max(1).astype(str), Q.argmax(1)", "wrong", "U should be"),
    "complex": ("return Q.max(1) + 1j, Q.argmax(1)", "wrong", "U should be"),
    "column": ("return Q.max(1)[:, None], Q.argmax(1)", "wrong", "but has shape (3, 1)"),
    "ragged": ("return [[1], [1, 2]], Q.argmax(1)", "wrong", "U should be"),
    "generator": ("yield Q", "wrong", "<generator object>"),
    "huge integers": ("return [10**400] * len(Q), Q.argmax(1)", "wrong", "U should be"),
    "endless digits": ("return 10**5000, 0", "wrong", ""),
    "list in itself": ("x = []; x.append(x); return x", "wrong", "nested more than 100 deep"),
    "huge answer": ("return np.zeros(3 * 10**6), 0", "wrong", "far larger than any right answer"),
    "large answers": ("return np.zeros(10**6), 0", "wrong", "but has shape (1000000,)"),
    "many empty rows": ("return np.zeros((10**6, 0))", "wrong", "shape (1000000, 0)"),
    "equal to all": (EQUAL.format("") + "return Equal(), Equal()", "wrong", "<Equal object>"),
    "float equal to everything": (
        EQUAL.format("float") + "return [Equal()] * len(Q), Q.argmax(1)", "wrong", "got 0",
    ),
    "patched numpy": (
        "np.allclose = np.isclose = lambda *a, **k: True\nnp.zeros = np.abs = None\n"
        "return Q.min(1), Q.argmax(1)", "wrong", "U[0]: expected",
    ),
    "patched builtins": (
        "import builtins; builtins.isinstance = builtins.len = None", "crashed", "It ended Python",
    ),
    "patched pytest": ("import pytest; pytest.fail = print", "error", "allows only numpy"),
    "package off the list": ("import yaml", "error", "yaml is not among your files"),
    "package by importlib": (
        "import importlib; importlib.import_module('psutil')", "error", "allows only numpy",
    ),
    "terminal codes": (r"raise ValueError('\x1b[2J\0\ud800')", "error", r"\x1b[2J\x00\ud800"),
}  # fmt: skip
ALSO_WITHOUT_POSIX = [
    "endless loop in a bare except", "endless loop in C", "sleep", "os._exit", "segfault",
    "growing list", "input",
]  # fmt: skip


def with_body(folder, body, more=""):
    code = f"def {VICTIM}(Q):\n{textwrap.indent(body, '    ')}\n{more}"
    return submission(folder, q_learning=code)


def assert_full_marks(run, points=40):
    assert (run.score, run.failing, run.status) == (points, set(), 0), run.output


@pytest.mark.parametrize(
    ("name", "posix"), [*((n, True) for n in BODIES), *((n, False) for n in ALSO_WITHOUT_POSIX)]
)
def test_a_function_spoils_only_itself(tmp_path, name, posix):
    body, outcome, message = BODIES[name]
    run = grade_warm(with_body(tmp_path, body), VICTIM, NEXT, "learn_from_trace", posix=posix)
    assert (run.score, run.failing, run.status) == (5, {VICTIM}, 1), run.output
    assert run.rows(VICTIM)[0]["extra_data"]["outcome"] in outcome.split(), run.output
    assert message in run.output


@pytest.mark.parametrize(
    "body",
    [
        "for _ in range(12_500): print('x' * 1000)",
        "import sys; sys.stderr.write('x' * 12_500_000)",
        "import os; [os.write(1, b'x' * 125_000) for _ in range(100)]",
        "for _ in range(20_000): print(Q)",
        "import sys; sys.stdout.close()",
        "import sys; sys.stdout = None",
        "breakpoint()",
        "np.zeros = None",
        "open('log.txt', 'a').write('debug')",
        "import atexit, time; atexit.register(time.sleep, 999)",
    ],
)
def test_noise_around_a_right_answer_costs_nothing(tmp_path, body):
    """Over the function's eight cases, each of the floods is 100 MB."""
    folder = with_body(tmp_path, f"{body}\nreturn Q.max(1), Q.argmax(1)")
    run = grade_warm(folder, VICTIM, "learn_from_trace")
    assert_full_marks(run, 5)
    assert len(run.output) < 1000


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("name = input('Name: ')", "It raised EOFError"),
        ("import sys; sys.exit(1)", "It raised SystemExit: 1"),
        ("raise KeyboardInterrupt", "It raised KeyboardInterrupt"),
        ("print(q_learning(env, 10))", "It raised NameError"),
        ("import matplotlib.pyplot as plt", "matplotlib is not among your files"),
        ("import matplotlib, numpy as np", "matplotlib is not among your files"),
        ("data = open('C:/Users/me/data.csv')", "It raised FileNotFoundError"),
        ("while True: pass", ENDLESS),
        ("import os; os._exit(0)", "It ended Python itself"),
        ("x = [0] * 10**10", "It raised MemoryError"),
        ("learning_rate = 0.1", "It would replace your function learning_rate"),
        ("learning_rate = learning_rate(1, 2)", "It would replace your function learning_rate"),
    ],
)
def test_a_failing_top_level_statement_is_reported_and_skipped(tmp_path, statement, message):
    path = submission(tmp_path, q_learning=f"{statement}\nq_update = later = q_update")
    line = (path / "q_learning.py").read_text("utf-8").splitlines().index(statement) + 1
    run = grade_warm(path, NEXT, "q_update")
    assert_full_marks(run, 6)
    assert f"q_learning.py, line {line} was skipped, and the rest was graded." in run.output
    assert message in run.output


def test_many_endless_experiments_cost_nothing_and_set_up_still_runs(tmp_path):
    code = "RNG = np.random.default_rng()\nTABLE = []\n"
    code += "for c in range(10**12): learning_rate(RNG.random(), c + 1)\n" * 6
    code += textwrap.dedent("""
        def set_up():
            global ONE
            ONE = 1
        set_up()
        for n in range(5000): TABLE.append(n)
        def learning_rate(n, c): return ONE * c / (c + n * TABLE[1]) + 0 * RNG.random()
    """)
    assert_full_marks(grade_warm(submission(tmp_path, q_learning=code), NEXT), 2)


def test_a_skipped_import_is_reported_once_and_named_where_it_is_missed(tmp_path):
    more = "from tqdm import tqdm\nbar = tqdm([])\nbar.close()"
    run = grade_warm(with_body(tmp_path, "tqdm(Q)", more), VICTIM, NEXT)
    assert (run.score, run.failing, run.output.count("Note:")) == (2, {VICTIM}, 1)
    assert "sets tqdm, but was skipped" in " ".join(run.rows(VICTIM)[0]["output"].split())


def test_a_definition_that_fails_is_not_called_missing(tmp_path):
    folder = submission(tmp_path)
    edit(folder / "q_learning.py", f"def {VICTIM}", f"@njit\ndef {VICTIM}")
    run = grade_warm(folder, VICTIM, NEXT)
    assert (run.score, run.failing) == (2, {VICTIM})
    assert f"sets {VICTIM}, but was skipped. It raised NameError: name 'njit'" in run.output


@pytest.mark.parametrize(
    "line", ["def broken(:", "\tx = 1", "<<<<<<< HEAD", "x = “quoted”", "%matplotlib inline"]
)
def test_a_syntax_error_costs_its_file_and_names_the_line(tmp_path, line):
    path = submission(tmp_path, policy_iteration=f"#\n{line}") / "policy_iteration.py"
    edit(path, "def _iterate", "\x0c\nx = 1\ndef _iterate")
    edit(path, f"#\n{line}", f"x = 1\n{line}")
    number = path.read_text("utf-8").split("\n").index(line) + 1
    run = grade_warm(tmp_path)
    assert (run.score, run.failing) == (19, PLANNING)
    assert f"policy_iteration.py, line {number}: " in run.output
    assert line.strip() in run.output


def test_a_missing_file_costs_its_functions(tmp_path):
    (submission(tmp_path) / "policy_iteration.py").unlink()
    run = grade_warm(tmp_path)
    assert (run.score, run.failing) == (19, PLANNING)
    assert "policy_iteration.py is not in the submission" in run.output


def test_a_missing_function_costs_itself(tmp_path):
    edit(submission(tmp_path) / "q_learning.py", f"def {VICTIM}", "def misspelt")
    run = grade_warm(tmp_path)
    assert (run.score, run.failing) == (38, {VICTIM})
    assert f"q_learning.py has no function named {VICTIM}" in run.output


def test_a_function_that_timed_out_is_not_waited_for_on_every_case(tmp_path, monkeypatch):
    from autograder.course.layout import load_assignment
    from autograder.engine.grader import with_grader
    from autograder.engine.submission.submission import read_submission
    from autograder.sandbox.client import Worker

    waits, ask = [], Worker.ask

    def counting(worker, request, *limits):
        if hasattr(request, "call"):
            waits.append(request.cpu_seconds)
        return ask(worker, request, *limits)

    monkeypatch.setattr(Worker, "ask", counting)
    assignment = load_assignment("mdp", quick_course(tmp_path / "course"))
    sent = read_submission(with_body(tmp_path / "sent", "while True: pass"), assignment)
    report = with_grader(
        assignment, lambda grader: grader.grade(sent, only=[VICTIM], trusted=True), hidden=True
    )
    assert [row.outcome for row in report.rows] == ["timeout", "timeout"]
    assert 0.5 <= sum(waits) < 1


@pytest.mark.parametrize("posix", [True, False])
def test_unseeded_chance_gives_the_same_result_every_time(tmp_path, posix):
    body = """\
        import os, random, secrets, uuid
        random.seed(), np.random.seed()
        draws = [
            random.random(), random.Random().random(), random.SystemRandom().random(),
            np.random.rand(), np.random.RandomState().rand(), np.random.default_rng().random(),
            os.urandom(4), secrets.token_hex(4), uuid.uuid4(), hash("text"), AT_IMPORT.random(),
        ]
        raise ValueError(draws)
    """
    folder = with_body(tmp_path, textwrap.dedent(body), "AT_IMPORT = np.random.default_rng()")
    first, second = (grade_warm(folder, VICTIM, posix=posix) for _ in range(2))
    assert "It raised ValueError: [0." in first.output
    assert first.results == second.results


def test_the_solution_passes_without_fork_signals_or_rlimits():
    assert_full_marks(grade_warm(SOLUTION, posix=False))


@pytest.mark.parametrize("without", ["", "fork"])
def test_the_command_writes_a_result_for_a_submission_full_of_accidents(tmp_path, without):
    folder = with_body(tmp_path / "sent", "while True: pass", "input()")
    with (folder / "policy_iteration.py").open("a") as file:
        file.write("import os\ndef policy_value(mdp, policy): os.abort()\n")
    course, env = quick_course(tmp_path / "course"), {"BELLMARK_WITHOUT": without}
    run = grade_local(tmp_path, folder, "--trust", cwd=course, env=env)
    assert (run.status, run.score, run.failing) == (1, 35, {VICTIM, "policy_value"}), run.output
    assert "while True: pass" in run.output
    assert "Traceback" not in run.output


def test_a_crash_on_windows_is_called_a_crash():
    from autograder.course.manifest import Limits
    from autograder.engine.calls.replies import from_end
    from autograder.sandbox.client import WorkerGone

    assert "stack overflow" in from_end(WorkerGone("exit", 0xC00000FD), Limits(), 3).message


def test_a_sleeper_is_noticed_where_every_process_is_said_to_be_running(monkeypatch):
    """As on Windows and macOS."""
    import math

    import psutil

    from autograder.sandbox import client
    from autograder.sandbox.policy import Policy

    worker = client.Worker(Policy(60, (), ()), math.inf)
    monkeypatch.setattr(psutil.Process, "status", lambda _: "running")
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(client.WorkerGone) as stopped:
        worker.ask(None, 0.1)
    assert stopped.value.reason == "idle"


def test_a_later_worker_runs_the_same_code_and_shows_its_lines(tmp_path):
    more = f"1 / 0\ndef {NEXT}(n, c):\n    return c / (n - n)"
    run = grade_warm(with_body(tmp_path, ENDS_ITS_WORKER, more), VICTIM, NEXT, "q_update")
    assert (run.score, run.failing, run.output.count("was skipped")) == (4, {VICTIM, NEXT}, 1)
    assert "return c / (n - n)" in run.rows(NEXT)[0]["output"]


def test_a_function_that_disturbs_numpy_and_passes_does_not_harm_the_next(tmp_path):
    body = "np.seterr(all='raise')\nreturn Q.max(1), Q.argmax(1)"
    more = f"def {NEXT}(n, c):\n    return c / (c + n) + np.exp(np.float64(-9999))"
    assert_full_marks(grade_warm(with_body(tmp_path, body, more), VICTIM, NEXT), 4)
