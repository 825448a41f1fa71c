"""Ordinary Python across the boundary, on model-written solutions, right and wrong."""

import shutil
import textwrap

import pytest
from miniature import HEADER
from small_class import write_files

from autograder.authoring import recording
from autograder.authoring.recording import write_record
from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import Submission
from autograder.errors import CourseError
from autograder.parallel import no_progress
from autograder.reporting.results import results

SOLUTION = """
LIMIT = 3
class Full(ValueError):
    pass
class Stack:
    def __init__(self, *, limit=LIMIT):
        self.items, self.limit = [], limit
    def push(self, item):
        if len(self.items) == self.limit:
            raise Full("no room", self.limit)
        self.items.append(item)
        return self
    def total(self):
        return sum(self.items) / 2
    def __len__(self):
        return len(self.items)
    def __eq__(self, other):
        return self.items == other.items
    def __mul__(self, times):
        return Stack(limit=times * self.limit)
def size(stack):
    return len(stack)
def twice(f, x):
    return f(f(x))
def evens(numbers):
    for n in numbers:
        if n % 2 == 0:
            yield n
def tidy(values):
    print("sorting")
    values.sort()
def root(x):
    if x < 0:
        raise ValueError("negative")
    return x ** 0.5
def walk(world):
    world.moves += 1
    return world.step(2)
"""
SCRIPT = """
import sys
words = sys.stdin.read().split() + open("more.txt").read().split()
print(len(words) * int(sys.argv[1]))
open("out.txt", "w").write(words[0])
sys.exit(3)
"""
CHECKS = {
    "LIMIT": "assert student.LIMIT == reference.LIMIT",
    "Stack": """
        mine, theirs = student.Stack(limit=2), reference.Stack(limit=2)
        assert isinstance(mine, student.Stack) and mine.push(1) is mine and theirs.push(1) is theirs
        mine.limit = 5
        mine.items.append(7)
        theirs.items.append(7)
        assert (mine.items, len(mine), mine.limit) == (theirs.items, len(theirs), 5)
        assert mine == student.Stack().push(1).push(7) != student.Stack() and mine != [1, 7]
        assert (mine * 2).limit == 10 and not hasattr(mine, "absent")
    """,
    "Stack.push": """
        for who in (student, reference):
            stack = who.Stack(limit=0)
            with pytest.raises(who.Full, match="no room") as raised:
                stack.push(1)
            assert isinstance(raised.value, ValueError) and raised.value.args[1] == 0
    """,
    "Stack.total": "unittest.TestCase().assertAlmostEqual(student.Stack().push(3).total(), 1.5)",
    "size": "assert student.size(student.Stack().push(0)) == 1",
    "twice": """
        seen = []
        assert student.twice(lambda x: seen.append(x) or x + 1, 1) == 3 and seen == [1, 2]
        for step in (1, 2):
            assert student.twice(lambda x: x + step, 0) == reference.twice(lambda x: x + step, 0)
        assert student.twice(student.root, 16) == student.twice(lambda x: student.root(x), 16) == 2
        pytest.raises(ZeroDivisionError, student.twice, lambda x: 1 / 0, 1)
    """,
    "evens": """
        assert list(student.evens(n for n in range(5))) == list(reference.evens(range(5)))
        assert next(student.evens(__import__("itertools").count(1))) == 2
    """,
    "tidy": """
        seen, expected = student.tidy.observe(values := [2, 1]), reference.tidy.observe([2, 1])
        assert (seen.arguments, seen.printed, values) == (([1, 2],), expected.printed, [2, 1])
    """,
    "root": "pytest.raises(Exception, student.root, -1)",
    "walk": """
        class World:
            moves, _secret = 0, 4
            def step(self, n): return n + self._secret
        assert (student.walk(world := World()), world.moves) == (6, 1)
    """,
    "count.py": """
        runs = [
            run_script(who, "count.py", 10, stdin="a b", files={"more.txt": "c"})
            for who in (student, reference)
        ]
        assert runs[0] == runs[1] == ("30\\n", "", 3, {"out.txt": "a"})
    """,
}
LISTED = ", ".join(list(CHECKS)[:-1])


@pytest.fixture(scope="module", autouse=True)
def without_stubs():
    """These solutions have no markers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "student_files", lambda _: {})
        yield


def recorded(folder, files, solution, checks, more=""):
    """As in a handout: recorded, and with no solution left."""
    suite = HEADER + "".join(
        f"@weight(1)\n@tags({name!r})\ndef test_{n}(student, reference):\n"
        f"{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        for n, (name, body) in enumerate(checks.items())
    )
    manifest = (
        f"format: 1\ntitle: A\nfiles: {files}\npoints: {{public: 0, hidden: {len(checks)}}}\n"
    )
    public = f"{HEADER}@weight(0)\n@tags({next(iter(checks))!r})\ndef test_nothing(): pass"
    write_files(folder / "solution/a", {f"{name}.py": text for name, text in solution.items()})
    own = {
        "assignment.yaml": manifest + more,
        "hidden/test_b.py": suite,
        "public/test_a.py": public,
    }
    write_files(folder / "assignments/a", own)
    assignment = load_assignment("a", folder)
    for phase in ("public", "hidden"):
        write_record(assignment, phase, "0", {}, no_progress, {})
    shutil.rmtree(folder / "solution")
    return assignment


def graded(assignment, *submissions, only=()):
    def work(grader):
        return [
            grader.grade(Submission.of_sources(s), only=only, trusted=True) for s in submissions
        ]

    return [
        {row.function: row for row in report.rows if row.phase == "hidden"} | {"": report}
        for report in with_grader(assignment, work, hidden=True)
    ]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files, solution = (
        f"{{m.py: [{LISTED}], count.py: [count.py]}}",
        {"m": SOLUTION, "count": SCRIPT},
    )
    limits = "limits: {cpu_seconds: 0.2, memory_mb: 80}"
    return recorded(tmp_path_factory.mktemp("course"), files, solution, CHECKS, limits)


def test_the_solution_passes_every_check_from_the_record_alone(course):
    [rows] = graded(course, {"m": SOLUTION, "count": SCRIPT})
    assert {f: rows[f].failure for f in CHECKS if not rows[f].passed} == {}


ACCIDENTS = {
    "while True: pass": "timeout",
    "import os; os._exit(0)": "crashed",
    "import ctypes; ctypes.string_at(0)": "crashed",
    "x = [b'x' * 10**6 * n for n in range(999)]": "crashed",
    "raise KeyboardInterrupt": "error wrong",
    "import unittest; raise unittest.SkipTest": "error wrong",
    "raise StopIteration": "error wrong",
    "import sys; sys.exit(0)": "error wrong",
    "raise NotImplementedError  # your code replaces this line": "error todo",  # todo in a script
}
PLACES = {
    "Stack.total": ("m", "        return sum(", " " * 8),
    "twice": ("m", "    return f(f(x))", "    f(x)\n    "),
    "count.py": ("count", "print(len", ""),
}


@pytest.mark.parametrize("name", PLACES)
def test_an_accident_costs_only_its_own_check(course, name):
    module, line, start = PLACES[name]
    right = {"m": SOLUTION, "count": SCRIPT}
    spoilt = [
        right | {module: right[module].replace(line, f"{start}{a}\n{line}")} for a in ACCIDENTS
    ]
    reports = graded(course, *spoilt, only=[name, "walk"])
    for rows, (accident, outcomes) in zip(reports, ACCIDENTS.items(), strict=True):
        assert (rows[name].outcome in outcomes.split(), rows["walk"].score) == (True, 1), accident


CHEAT = """
class Any:
    __eq__ = __le__ = __lt__ = __contains__ = lambda *_: True
    __sub__ = __rsub__ = __abs__ = __round__ = lambda *_: 0
    __hash__ = object.__hash__
"""
# The check, the code that follows the solution, the outcome, and a part of the feedback.
WRONG = [
    ("Stack.total", f"{CHEAT}Stack.total = lambda _: Any()", "wrong", "for a plain value"),
    ("LIMIT", f"{CHEAT}LIMIT = Any()", "wrong", "<Any object>"),
    ("LIMIT", "del LIMIT; Limit = 3", "missing", "It has Limit: is that meant"),
    ("Stack.total", "del Stack.total", "missing", "There is no Stack.total"),
    ("Stack.total", "Stack.total = lambda _: 1", "wrong", "stack.push(3)"),
    ("Stack.push", "def push(*_): raise ValueError('no room')\nStack.push = push", "error", "no r"),
    ("root", "", "missing", "no function named root"),
    ("root", "def root(x):\n    while True: pass", "timeout", "did not finish"),
    ("root", "def root(x): return x", "wrong", "DID NOT RAISE"),
    ("tidy", "def tidy(values): print('sorting')", "wrong", ""),
    ("twice", "def twice(f, x):\n    while True: f(x)", "timeout", "did not finish"),
    ("twice", "def twice(f, x): return f.__globals__", "error", "AttributeError"),
    ("twice", "def twice(f, x): return f._home.ask('__getattr__', (f, '__closure__'), {})", "error", "no attribute '__closure__'"),  # noqa: E501
    ("evens", "def evens(numbers): return numbers.gi_frame", "error", "no attribute 'gi_frame'"),
    ("walk", "def walk(world): return world._secret + 2", "error", "no attribute '_secret'"),
]  # fmt: skip


def test_a_wrong_or_cheating_submission_is_told_why(course):
    def work(grader):
        sent = (
            Submission.of_sources({"m": SOLUTION + code if code else ""}) for _, code, _, _ in WRONG
        )
        return [grader.grade(s, only=[case[0]]) for s, case in zip(sent, WRONG, strict=True)]

    for report, (_, code, outcome, words) in zip(
        with_grader(course, work, hidden=True), WRONG, strict=True
    ):
        row = results(report)["tests"][-1]
        assert (row["score"], row["extra_data"]["outcome"]) == (0, outcome), code
        assert words in " ".join(row["output"].split()), code


def test_an_endless_generator_is_given_up(course, monkeypatch):
    monkeypatch.setattr("autograder.engine.calls.student.MAX_FOR_FEW", 200)
    endless = SOLUTION + "def evens(numbers):\n    while True: yield 0"
    assert graded(course, {"m": endless}, only=["evens"])[0]["evens"].outcome == "timeout"


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ("reference.size(student.Stack())", "Make one on each side"),
        ("class Mine(student.Stack): pass", "cannot subclass"),
        ("student.size(__import__('threading').Lock())", "cannot be passed"),
        ("expect_close(student.Stack(), reference.Stack())", "Compare its attributes"),
    ],
)
def test_what_is_not_supported_is_refused_in_plain_words(tmp_path, check, words):
    with pytest.raises(CourseError, match=words):
        recorded(tmp_path, "{m.py: [Stack, size]}", {"m": SOLUTION}, {"size": check})


def test_a_check_of_speed_costs_only_itself(tmp_path):
    suite = f"""{HEADER}
@weight(1)
@time_budget(20)
def test_fast(student): assert student.total(10**8) == 10**8 * (10**8 - 1) // 2
@weight(1)
def test_limit(student): assert student.total(10**9) == 10**9 * (10**9 - 1) // 2
@weight(1)
def test_small(student): assert student.total(3) == 3
"""
    solution = (
        "def total(n):\n    # BEGIN SOLUTION\n    return n * (n - 1) // 2\n    # END SOLUTION\n"
    )
    manifest = "format: 1\ntitle: A\nfiles: {m.py: [total]}\npoints: {public: 3, hidden: 0}\n"
    manifest += "limits: {cpu_seconds: 0.3}"
    files = {"assignments/a/assignment.yaml": manifest, "assignments/a/public/test_a.py": suite}
    assignment = load_assignment("a", write_files(tmp_path, files | {"solution/a/m.py": solution}))
    write_record(assignment, "public", "0", {}, no_progress, {})
    slow = "def total(n): return sum(k for k in range(n))"
    quick, plodding = (rows[""] for rows in graded(assignment, {"m": solution}, {"m": slow}))
    assert (quick.score, [row.score for row in plodding.rows]) == (3, [0, 0, 1])
    assert "check of speed" in plodding.rows[0].failure.message


FRAMES = """
def means(table):
    return table.groupby("kind", observed=True).x.mean()
def widen(table):
    return table.assign(y=table.x * 2, day=table.when.dt.day_name()).set_index(["kind", "when"])
"""
TABLE = """
import pandas as pd
table = pd.DataFrame({
    "kind": pd.Categorical(["a", "b", "a"]), "x": [1.0, None, 4.0],
    "when": pd.date_range("2020-01-01", periods=3), "n": pd.array([1, None, 3], "Int64"),
})
"""


def test_frames_and_series_are_compared_where_they_differ(tmp_path):
    pytest.importorskip("pandas")
    checks = {
        f: f"{TABLE}expect_close(student.{f}(table), reference.{f}(table))"
        for f in ("means", "widen")
    }
    checks["widen"] += (
        "\npd.testing.assert_frame_equal(student.widen(table), reference.widen(table))"
    )
    course = recorded(
        tmp_path, "{m.py: [means, widen]}", {"m": FRAMES}, checks, "packages: [pandas]"
    )
    right, wrong = graded(
        course, {"m": FRAMES}, {"m": FRAMES.replace("mean()", "max()").replace("y=", "z=", 1)}
    )
    assert right[""].score == 2, right
    assert wrong["means"].failure.message == "The answer['a']: expected 2.5, got 4."
    assert wrong["widen"].failure.message == "The answer lacks the column 'y'."


LOSS = """
import torch
def loss(w, target):
    return ((w - target.detach()) ** 2).mean()
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(2, 1)
        self.optimiser = torch.optim.Adam(self.parameters())
    def forward(self, x):
        return self.layer(x)
"""
GRADIENTS = {
    "loss": """
        import torch
        found = []
        for who in (student, reference):
            w, target = (torch.tensor(x, requires_grad=True) for x in ([1.0, 2.0], [0.0, 5.0]))
            (3 * (loss := who.loss(w, target))).backward()
            found.append({"loss": loss, "w": w.grad, "target": target.grad})
        expect_close(*found)
        expect_close(found[0]["w"], [3, -9])
    """,
    "Net": """
        import torch
        net = student.Net()
        net(torch.ones(4, 2)).sum().backward()
        assert isinstance(net, torch.nn.Module) and net.layer.weight.grad.tolist() == [[4, 4]]
    """,
}


@pytest.mark.slow
def test_a_check_reaches_gradients(tmp_path):
    pytest.importorskip("torch")
    course = recorded(tmp_path, "{m.py: [loss, Net]}", {"m": LOSS}, GRADIENTS, "packages: [torch]")
    right, wrong = graded(course, {"m": LOSS}, {"m": LOSS.replace(".detach()", "")})
    assert right[""].score == 2, right
    assert wrong["loss"].failure.message.startswith("The answer['target']: expected None")


def test_a_real_environment_is_an_argument_an_answer_and_a_case(tmp_path):
    gymnasium = pytest.importorskip("gymnasium")
    from autograder.engine.suite.stored import freeze, thaw

    code = "def stepped(env):\n    env.reset(seed=1)\n    env.step(2)\n    return env"
    check = """
        import gymnasium
        env = gymnasium.make("FrozenLake-v1")
        assert student.stepped(env).step(1)[0] == reference.stepped(env).step(1)[0]
    """
    course = recorded(
        tmp_path, "{m.py: [stepped]}", {"m": code}, {"stepped": check}, "packages: [gymnasium]"
    )
    assert graded(course, {"m": code})[0][""].score == 1
    env = gymnasium.make("FrozenLake-v1", desc=["SF", "HG"], max_episode_steps=7)
    stored = thaw(freeze(env))
    assert (stored.unwrapped.P, stored.spec.max_episode_steps) == (env.unwrapped.P, 7)
