"""Suites in the shapes that public ones have, each small and model-written."""

import re
import subprocess
import sys
import textwrap

import pytest
from small_class import write_files
from support import ROOT, grade

from autograder.authoring.new_course import start_course
from autograder.authoring.porting.sorting import Source
from autograder.authoring.stubs import make_stubs
from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.ported.plan import handed_out
from autograder.engine.submission.submission import Submission
from autograder.errors import UsageError
from autograder.parallel import no_progress

HEADER = "import unittest\nfrom gradescope_utils.autograder_utils.decorators import *\n"
DOUBLE = "def double(x):\n    return 2 * x\n"


def suite(head, **tests):
    """A test whose name ends in `hidden` is."""
    text = f"{HEADER}{head}\nclass T(unittest.TestCase):\n"
    for name, body in tests.items():
        marks = "@weight(1)\n" + "@visibility('hidden')\n" * name.endswith("hidden")
        body = textwrap.indent(textwrap.dedent(body), "    ")
        text += textwrap.indent(f"{marks}def test_{name}(self):\n{body}\n", "    ")
    return text


def ported(folder, files):
    old = write_files(folder / "old", {"solution/m.py": DOUBLE} | files)
    source = Source(old / "tests", old / "solution", [])
    start_course(folder / "course", "a", False, no_progress, source)
    return load_assignment("a", folder / "course")


def outcomes(assignment, *submissions):
    def work(grader):
        return [grader.grade(Submission.of_sources(sources)) for sources in submissions]

    reports = with_grader(assignment, work, hidden=True)
    return [[row.outcome for row in report.rows] for report in reports]


UNCONFINED = {
    "program": "subprocess.run([sys.executable, 'm.py'])",
    "caught": "try: os.system('python m.py')\nexcept BaseException: pass",
    "path": "util.spec_from_file_location('m', 'm.py').loader.exec_module(m)",
    "text": "exec(open('m.py').read(), {})",
    "runpy": "runpy.run_path('/autograder/submission/m.py')",
    "module": "runpy.run_module('m', run_name='__main__')",
    "doctest": "doctest.testmod(m)",
    "answer": "eval(f'len({m.double([1])})')",
    "pickle": "pickle.loads(m.double(pickle.dumps(len)))",
    "process": "multiprocessing.Process(target=m.double, args=[1]).start()",
}


def test_a_test_that_cannot_be_confined_is_named_and_runs_nothing(tmp_path):
    head = "import doctest, m, multiprocessing, os, pickle, runpy, subprocess, sys\n"
    trace = tmp_path / "ran unconfined"
    solution = f"{DOUBLE}try: open({str(trace)!r}, 'w')\nexcept OSError: pass"
    tests = suite(f"{head}from importlib import util", fine="m.double(1)", **UNCONFINED)
    with pytest.raises(UsageError) as refusal:
        ported(tmp_path, {"tests/test_m.py": tests, "solution/m.py": solution})
    named = dict(
        re.findall(r"::test_(\w+)\n(.*\n.*\n.*)", f"{refusal.value}".replace("\n\n", "\n\n\n\n"))
    )
    assert named.keys() == UNCONFINED.keys() and not trace.exists()
    assert all('run_script(self.student, "m.py"' in named[name] for name in list(UNCONFINED)[:6])
    assert all(
        re.search(r"line \d+: It (starts|loads|runs|gives|unp)", why) for why in named.values()
    )
    assert not (tmp_path / "course/assignments").exists()


def test_the_manuals_recipe(tmp_path):
    manual = (ROOT / "docs/porting.md").read_text("utf-8")
    files = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", manual, re.DOTALL))
    write_files(tmp_path, files)
    command = re.search(r"(?m)^grade (init .*)", manual)[1]
    assert (run := grade(*command.split(), cwd=tmp_path)).status == 0, run.output
    assignment = load_assignment(None, tmp_path / "course")
    right = files["solution/tally.py"]
    wrong = right.replace("print(", "print('Total:', ")
    assert outcomes(assignment, {"tally": right}, {"tally": wrong}) == [
        ["passed"] * 3,
        ["passed", "wrong", "passed"],
    ]


def test_a_script_runs_again_at_each_import(tmp_path):
    body = """
        for name in "ab":
            sys.modules.pop("hello", None)
            with patch("builtins.input", return_value=name), patch("builtins.print") as printed:
                import hello
            self.assertEqual(printed.mock_calls, [call("Hi", name)])
    """
    tests = suite("import sys\nfrom unittest.mock import call, patch", hello=body)
    script = "name = input()\nprint('Hi', name)\n"
    assignment = ported(tmp_path, {"tests/test_m.py": tests, "solution/hello.py": script})
    assert "input" not in make_stubs(assignment)["hello.py"]
    assert outcomes(assignment, {"hello": script}, {"hello": "print('Hi', 'a')"}) == [
        ["passed"],
        ["wrong"],
    ]


def test_the_runners_default_visibility_and_a_suites_own_reference_stay_secret(tmp_path):
    compares = "self.assertEqual(m.double(3), theirs.double(3))"
    seen = suite("import m\nfrom solution import m as theirs", a=compares)
    assignment = ported(
        tmp_path,
        {
            "run_tests.py": "JSONTestRunner(visibility='after_published').run(suite)",
            "tests/test_a.py": seen.replace("@weight(1)", "@weight(1)\n    @visibility('visible')"),
            "tests/test_b.py": suite("import m", b="self.assertEqual(m.double(4), 8)"),
        },
    )
    assert (assignment.manifest.points.hidden, handed_out(assignment)) == (1, {})
    assert outcomes(assignment, {"m": "def double(x): return 8"}) == [["wrong", "passed"]]


def test_tests_made_from_one_table_are_graded_and_withheld(tmp_path):
    made = f"""{HEADER}from submission.m import double
class T(unittest.TestCase): pass
for x, shown in [(1, "visible"), (7101, "hidden")]:
    test = lambda self, x=x: self.assertEqual(double(x), x + x)
    setattr(T, f"test_{{len(shown)}}", weight(1)(visibility(shown)(test)))
"""
    other = suite("from submission import m", a="self.assertEqual(m.double(1), 2)")
    assignment = ported(tmp_path, {"tests/test_a.py": made, "tests/test_b.py": other})
    assert list(handed_out(assignment)) == ["tests/test_b.py"]
    assert outcomes(assignment, {"m": "def double(x): return 2"}) == [["passed", "passed", "wrong"]]


def test_answers_and_helpers_are_cut_from_stubs_however_they_are_written(tmp_path):
    solution = """\ufeffSIZE = 3\r
q1 = 7101\r
def _inner(x): return x + 7102\r
class Box:\r
\tdef get(self):  \r
\t\t# 7103\r
\t\treturn _inner(0)\r
\t\t# 7104\r
if __name__ == "__main__": print(7105)\r
"""
    body = "self.assertEqual((getattr(m, f'q{1}'), m.Box().get()), (7101, 7102))"
    files = {"tests/test_m.py": suite("import m", a=body), "solution/m.py": solution}
    stub = make_stubs(ported(tmp_path, files))["m.py"]
    assert "710" not in stub and "SIZE = 3" in stub and "q1 = None" in stub


def test_files_cross_only_where_a_test_sends_them(tmp_path):
    solution = "def double(path):\n    return 2 * open(path).read() + open('given.txt').read()"
    tests = suite(
        "import m, os",
        a="open('made', 'w').write('a')\nself.assertEqual(m.double('made'), 'aa!')",
        b_hidden="self.assertEqual(m.double('tests/in.txt'), open('tests/expected.txt').read())",
        c_hidden="self.assertEqual(m.double(m.next_file()), 'bb!')",
    )
    files = {"tests/in.txt": "b", "tests/expected.txt": "bb!", "given.txt": "!"}
    solution += "\ndef next_file(): return 'tests/in' + '.txt'"
    assignment = ported(tmp_path, files | {"tests/test_m.py": tests, "solution/m.py": solution})
    assert (assignment.manifest.provided, list(handed_out(assignment))) == (
        ["given.txt"],
        ["tests/test_m.py"],
    )
    cheats = [
        "def double(path): return open('tests/expected.txt').read()",
        "import glob\ndef double(path): return open(glob.glob('../*/tests/exp*')[0]).read()",
        "def double(path):\n    open('tests/expected.txt', 'w').close()\n    return ''",
    ]
    asks = "\ndef next_file(): return 'tests/expected.txt'"
    found = outcomes(assignment, {"m": solution}, *({"m": cheat + asks} for cheat in cheats))
    assert found[0] == ["passed"] * 3 and not any("passed" in each for each in found[1:])


def test_a_worker_that_ends_in_a_fixture_or_an_import_costs_only_what_needs_it(tmp_path):
    fixture = "    @classmethod\n    def setUpClass(cls): m.double(2)\n"
    files = {
        "tests/test_a.py": suite("import m\nm.double(1)", a="pass"),
        "tests/test_b.py": suite("import m", a="pass", b="pass") + fixture,
        "tests/test_c.py": suite(
            "import m", a="m.double(3)", b="m.double(4)", c_hidden="m.double(5)"
        ),
    }
    ends = "import os\ndef double(x):\n    if x < 4: os._exit(0)"
    assert outcomes(ported(tmp_path, files), {"m": ends}) == [["crashed"] * 4 + ["passed"] * 2]


def test_values_of_the_submissions_own_classes(tmp_path):
    solution = """
from collections import defaultdict, deque, namedtuple
from dataclasses import dataclass
Pair = namedtuple("Pair", "a b")
@dataclass(frozen=True)
class Point:
    x: int
def double(x):
    return {Point(x)}, {Point(x): deque([x])}, frozenset([Point(x)]), range(x), Pair(x, x)
class Bad(Exception): pass
def guard(f):
    try: f()
    except Bad: return "caught"
def draw(rng):
    return rng.random()
"""
    body = """
        expected = ({Point(1)}, {Point(1): deque([1])}, frozenset([Point(1)]), range(1), (1, 1))
        self.assertEqual(double(1), expected)
        self.assertEqual(guard(Mock(side_effect=Bad("no"))), "caught")
        ours, same = random.Random(1), random.Random(1)
        self.assertEqual([draw(ours), ours.random(), draw(ours)], [same.random() for _ in "abc"])
    """
    files = {
        "tests/test_m.py": suite(
            "import random\nfrom unittest.mock import Mock\nfrom m import *", a=body
        )
    }
    assignment = ported(tmp_path, files | {"solution/m.py": solution})
    bomb = "\ndef double(x):\n    for _ in range(99): x = [x, x]\n    return x"
    wrong = solution.replace("Pair(x, x)", "Pair(x, 0)")
    assert outcomes(assignment, {"m": wrong}, {"m": solution + bomb}) == [["wrong"], ["crashed"]]


def test_plain_pytest_in_any_handout_confines_the_students_code(tmp_path):
    manifest = "format: 1\ntitle: A\nfiles: {m.py: [double]}\npoints: {public: 2, hidden: 0}\n"
    checks = HEADER + "".join(
        f"@weight(1)\ndef test_{x}(student): assert student.double({x}) == {2 * x}\n"
        for x in (1, 2)
    )
    files = {"assignments/a/assignment.yaml": manifest, "assignments/a/public/test_a.py": checks}
    code = "import os\ndef double(x): return 2 if x == 1 else os._exit(0)"
    write_files(tmp_path, files | {"student/a/m.py": code})
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "1 failed, 1 passed" in done.stdout and "It ended Python" in done.stdout, done.stdout


def test_a_call_that_a_test_stops_waiting_for_costs_only_that_test(tmp_path):
    body = "(t := threading.Thread(target=ask, daemon=True)).start()\nt.join(0.05)"
    head = "import contextlib, m, threading\n"
    head += "def ask(double=m.double):\n    with contextlib.suppress(Exception): double(1)"
    assignment = ported(tmp_path, {"tests/test_m.py": suite(head, a=body, b="m.double(2)")})
    ends_late = "import os, time\ndef double(x):\n    if x == 1: time.sleep(0.4), os._exit(0)"
    assert outcomes(assignment, {"m": ends_late}) == [["crashed", "passed"]]
