"""The benchmark's 40 checks, and the Bellmark assignment that holds them.

`python -m benchmarks.workload DIR [VARIANT]` writes that course, to profile `grade local` on.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

WORK = Path(__file__).parent / "work"
RATES = (0.1, 0.5)
POINTS = 40


class Workload(NamedTuple):
    sizes: range
    steps: int
    planner: str = "planning.py"


WORKLOADS = {
    "usual": Workload(range(5, 51, 5), 2_000),
    "larger": Workload(range(15, 151, 15), 10_000),
    "loops": Workload(range(5, 51, 5), 2_000, "planning_in_loops.py"),
}


class Check(NamedTuple):
    """`call` is Python, with {} where the module goes."""

    name: str
    states: int
    module: str
    call: str
    arguments: str

    @property
    def function(self) -> str:
        return self.call.removeprefix("{}.").partition("(")[0]


def checks(workload: Workload) -> Iterator[Check]:
    for n in workload.sizes:
        for part, name in enumerate(("utilities", "policy")):
            call = f"{{}}.policy_iteration(P, R, 0.9, 1e-9)[{part}]"
            yield Check(f"test_{name}_{n}", n, "planning", call, "P, R")
    for n in workload.sizes:
        for index, alpha in enumerate(RATES):
            call = f"{{}}.learn_from_trace(trace, {n}, 4, 0.9, {alpha})"
            yield Check(f"test_q_{n}_{index}", n, "learning", call, "trace")


def write_files(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def source(name: str) -> str:
    return (WORK / name).read_text("utf-8")


def right_submission(workload: Workload) -> dict[str, str]:
    return {"planning.py": source(workload.planner), "learning.py": source("learning.py")}


_MANIFEST = """format: 1
title: Benchmark
files: {{planning.py: [policy_iteration], learning.py: [learn_from_trace]}}
points: {{public: {points}, hidden: 0}}
cases:
"""
_RECIPE = """

def draw(dice, reference, states, steps):
    return dict(zip(("P", "R", "trace"), problem(states, steps)))

"""
_SUITE = """from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import cases, expect_close
"""
_CHECK = """

@weight(1)
@cases("size_{check.states}")
def {check.name}(student, reference, {check.arguments}):
    expect_close({got}, {expected})
"""
_RECORD = """
from autograder.authoring.regen import regenerate
from autograder.course.layout import load_assignment
from autograder.parallel import no_progress
regenerate(load_assignment(), {}, no_progress, certify=False)
"""


def record(course: Path, python: Path) -> None:
    """`grade regen --update`, without the time that certifying takes."""
    subprocess.run([python, "-c", _RECORD], cwd=course, check=True)


def write_course(folder: Path, workload: Workload, python: Path) -> Path:
    """A course whose student/ holds a right submission. `python` has Bellmark installed."""
    manifest = _MANIFEST.format(points=POINTS) + "".join(
        f"  size_{n}: [{{states: {n}, steps: {workload.steps}}}]\n" for n in workload.sizes
    )
    recipes = source("problems.py") + _RECIPE + "".join(f"size_{n} = " for n in workload.sizes)
    suite = _SUITE + "".join(
        _CHECK.format(check=c, got=c.call.format("student"), expected=c.call.format("reference"))
        for c in checks(workload)
    )
    files = {"assignment.yaml": manifest, "recipes.py": recipes + "draw\n"}
    write_files(folder / "assignments/bench", files | {"public/test_bench.py": suite})
    write_files(folder / "solution/bench", right_submission(WORKLOADS["usual"]))
    record(folder, python)
    write_files(folder / "student/bench", right_submission(workload))
    return folder


if __name__ == "__main__":
    target, variant = Path(sys.argv[1]), [*sys.argv[2:], "usual"][0]
    if target.exists():
        sys.exit(f"{target} exists. Name a new folder.")
    write_course(target, WORKLOADS[variant], Path(sys.executable))
