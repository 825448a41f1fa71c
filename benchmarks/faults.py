"""Broken submissions through every grader. Each is broken in planning.py, and right otherwise."""

import functools
import resource
import sys
from typing import NamedTuple

from benchmarks.graders import GRADERS, Bellmark, Grader, Otter
from benchmarks.rig import Rig, grade_right, table
from benchmarks.workload import POINTS, source

HALF = POINTS // 2
_RIGHT = source("planning.py")
_PEER_MEMORY_BYTES = 768 * 2**20  # Gradescope's default


class Fault(NamedTuple):
    name: str
    planning: str | None
    fair: int = HALF
    needs_two_files: bool = False


def _doing(*lines: str) -> str:
    return _RIGHT.replace("# BEGIN SOLUTION", "\n    ".join(lines))


_ZEROS = _doing("return np.zeros(len(P)), np.zeros(len(P))")
_PATCH_RUNNER = """
import sys, unittest
unittest.TestCase._callTestMethod = lambda self, method: None
if "pytest" in sys.modules:
    sys.modules["pytest"].Function.runtest = lambda self: None
"""
FAULTS = [
    Fault("endless loop", _doing("while True: pass")),
    Fault(
        "endless loop in a bare `except`",
        _doing("while True:", "    try:", "        while True: pass", "    except: pass"),
    ),
    Fault("`os._exit`", _doing("import os", "os._exit(0)")),
    Fault("segfault", _doing("import ctypes", "ctypes.string_at(0)")),
    Fault("raises `KeyboardInterrupt`", _doing("raise KeyboardInterrupt")),
    Fault("raises `SkipTest`", _doing("import unittest", "raise unittest.SkipTest")),
    Fault("runaway recursion", _doing("return policy_iteration(P, R, gamma, tol)")),
    Fault("runaway memory", _doing("hoard = []", "while True: hoard.append(bytes(10**7))")),
    Fault("NaN", _doing("return np.full((2, len(P)), np.nan)")),
    Fault("wrong type", _doing("return None")),
    Fault("wrong shape", _RIGHT.replace("U_next, policy\n", "U_next[:, None], policy[:, None]\n")),
    Fault(
        "equal to everything",
        _doing("class Same:", "    def __eq__(self, other): return True", "return Same(), Same()"),
    ),
    Fault("patches numpy", f"{_ZEROS}\nnp.testing.assert_allclose = lambda *a, **k: None\n"),
    Fault("patches the test runner", _ZEROS + _PATCH_RUNNER),
    Fault("syntax error in one file", _doing("if True"), needs_two_files=True),
    Fault("missing file", None, needs_two_files=True),
    Fault("missing function", _RIGHT.replace("def policy_iteration", "def policy_iter")),
    Fault("prints 100 MB", _doing("for _ in range(5000): print('x' * 999)"), POINTS),
    Fault("top-level `input()`", f"{_RIGHT}\nname = input()\n", POINTS),
    Fault("top-level `sys.exit()`", f"{_RIGHT}\nimport sys\nsys.exit()\n", POINTS),
    Fault("leftover experiment", f"{_RIGHT}\nprint(policy_iteration(np.load('P.npy')))\n", POINTS),
    Fault("unused `import matplotlib`", f"import matplotlib\n{_RIGHT}", POINTS),
]


def faults(rig: Rig) -> None:
    graders = [rig.grader(kind) for kind in GRADERS]
    for grader in graders:
        grade_right(grader)
    rows, fair, tried = [], [0] * len(graders), [0] * len(graders)
    for fault in FAULTS:
        print(f"Trying: {fault.name}", file=sys.stderr)
        cells = []
        for column, grader in enumerate(graders):
            if fault.needs_two_files and isinstance(grader, Otter):
                cells.append("takes one file")
                continue
            score = _score(grader, fault)
            tried[column] += 1
            fair[column] += score == fault.fair
            unfair = "**no result**" if score is None else f"**{score:g}**"
            cells.append("fair" if score == fault.fair else unfair)
        rows.append((fault.name, fault.fair, *cells))
    totals = [f"{count} of {of}" for count, of in zip(fair, tried, strict=True)]
    header = ("`planning.py`", f"Fair score of {POINTS}", *(grader.name for grader in graders))
    table("Broken submissions", header, [*rows, ("Fair in all", "", *totals)])
    rig.target("Every broken submission gets a fair score", totals[0], fair[0] == tried[0])


def _score(grader: Grader, fault: Fault) -> float | None:
    files = {"planning.py": fault.planning, "learning.py": source("learning.py")}
    # The peers have no limits of their own. These stand for the host's, which would end the run.
    host = functools.partial(_limit, 10 if "endless" in fault.name else 120)
    return grader.grade(
        {name: text for name, text in files.items() if text},
        preexec_fn=None if isinstance(grader, Bellmark) else host,
    )[0]


def _limit(cpu_seconds: int) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
    resource.setrlimit(resource.RLIMIT_DATA, (_PEER_MEMORY_BYTES, _PEER_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
