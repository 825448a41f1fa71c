"""Whole classes of other kinds, beside gradescope-utils: tiny functions, pandas and torch."""

import sys
import textwrap
from typing import NamedTuple

from benchmarks.graders import Bellmark, GradescopeUtils
from benchmarks.rig import Rig
from benchmarks.speed import race
from benchmarks.workload import record, write_files

LIMIT_SECONDS = 1
HANGS_EVERY = 50  # submissions


class Subject(NamedTuple):
    """`bodies` are those of f(x) by name. `make` is the argument, given n."""

    title: str
    package: str
    header: str
    bodies: dict[str, str]
    make: str
    compare: str  # how the peer's checks compare `got` and `expected`
    target: float


SUBJECTS = [
    Subject(
        "tiny pure-Python functions, a few of which hang", "", "",
        {
            "total": "sum(x)", "largest": "max(x)", "evens": "[n for n in x if n % 2 == 0]",
            "backwards": "x[::-1]", "spread": "max(x) - min(x)",
        },
        "list(range(3 * n + 2))", "self.assertEqual(got, expected)", 4,
    ),
    Subject(
        "an assignment that imports pandas", "pandas", "import pandas as pd",
        {
            "means": "x.groupby('kind').size_.mean()", "large": "x[x.size_ > 2]",
            "ranked": "x.sort_values('size_', ascending=False)",
        },
        "pd.DataFrame({'kind': [0, 1, 2] * 10 * n, 'size_': [k / 7 for k in range(30 * n)]})",
        "self.assertTrue(got.equals(expected))", 4,
    ),
    Subject(
        "an assignment that imports torch", "torch", "import torch",
        {
            "softmax": "torch.softmax(x, 1)", "loss": "(x**2).mean()",
            "gram": "x @ x.T",
        },
        "torch.arange(12.0 * n).reshape(-1, 4) / 50",
        "torch.testing.assert_close(got, expected)", 8,
    ),
]  # fmt: skip
SIZES = range(1, 5)
_TIMEOUT = f"""\
def setUp(self):
    signal.signal(signal.SIGPROF, lambda *_: self.fail("too slow"))
    signal.setitimer(signal.ITIMER_PROF, {LIMIT_SECONDS})
def tearDown(self):
    signal.setitimer(signal.ITIMER_PROF, 0)
"""


def _code(subject: Subject, first_line: str = "# BEGIN SOLUTION", last_line: str = "") -> str:
    functions = (
        f"def {name}(x):\n    {first_line}\n    return {body}\n    {last_line}\n"
        for name, body in subject.bodies.items()
    )
    return "\n".join([subject.header, *functions])


def _checks(subject: Subject, parameters: str, body: str) -> str:
    return "".join(
        f"@weight(1)\ndef test_{name}_{n}({parameters}):\n    n = {n}\n    x = {subject.make}\n"
        f"    {body.format(f=name)}\n"
        for name in subject.bodies
        for n in SIZES
    )


def _prepare(rig: Rig, subject: Subject) -> tuple[Bellmark, GradescopeUtils]:
    ours, peer = (
        rig.install(Bellmark, subject.package),
        rig.install(GradescopeUtils, subject.package),
    )
    points, solution = len(subject.bodies) * len(SIZES), _code(subject, last_line="# END SOLUTION")
    imports = f"{subject.header}\nfrom gradescope_utils.autograder_utils.decorators import weight\n"
    manifest = (
        f"format: 1\ntitle: Benchmark\nfiles: {{answers.py: {list(subject.bodies)}}}\n"
        f"points: {{public: {points}, hidden: 0}}\npackages: [{subject.package}]\n"
        f"limits: {{cpu_seconds: {LIMIT_SECONDS}}}\n"
    )
    suite = f"{imports}from autograder.checks import expect_close\n" + _checks(
        subject, "student, reference", "expect_close(student.{f}(x), reference.{f}(x))"
    )
    files = {"assignment.yaml": manifest, "public/test_all.py": suite}
    ours.folder = write_files(rig.folder(), {"solution/bench/answers.py": solution})
    write_files(ours.folder / "assignments/bench", files)
    record(ours.folder, ours.python)
    calls = "got, expected = answers.{f}(x), staff.{f}(x); " + subject.compare
    methods = textwrap.indent(_TIMEOUT + _checks(subject, "self", calls), "    ")
    tests = f"import signal, unittest, answers, staff\n{imports}class All(unittest.TestCase):\n"
    files = {"test_all.py": tests + methods, "staff.py": solution, "run_tests.py": peer.RUN}
    peer.folder = write_files(rig.folder(), files)
    return ours, peer


def classes(rig: Rig) -> None:
    for subject in SUBJECTS:
        ours, peer = _prepare(rig, subject)
        points, first = len(subject.bodies) * len(SIZES), next(iter(subject.bodies))
        sent, wanted = [], []
        for number in range(rig.class_size):
            hangs = not subject.package and number % HANGS_EVERY == HANGS_EVERY // 2
            hang = f"def {first}(x):\n    while True: pass\n" * hangs
            sent.append({"answers.py": _code(subject, f"version = {number}") + hang})
            wanted.append(points - len(SIZES) * hangs)
        print(f"Grading {subject.title}", file=sys.stderr)
        race(
            rig,
            f"A class of {rig.class_size}, {subject.title}",
            ours,
            peer,
            sent,
            wanted,
            subject.target,
        )
