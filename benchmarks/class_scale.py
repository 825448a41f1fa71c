"""Grades a generated class with `grade batch`, checks every score, and prints what it cost.

    python -m benchmarks.class_scale 100 1000 [--cpu-seconds 1] [--keep DIR]

Linux only. The grader's own cost is the CPU time of every process that the command started, less
the time in student code and in replaying it, which `stopwatch` takes in the same run.
"""

import argparse
import contextlib
import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import psutil

from autograder.course.layout import Assignment, load_assignment
from autograder.engine.grader import Grader, with_grader
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.solution import Solutions
from benchmarks import stopwatch
from benchmarks.measure import adopt_orphans, children_cpu

ROOT = Path(__file__).resolve().parent.parent
PLANNING, LEARNING = "policy_iteration", "q_learning"
MISTAKES = (
    "stops-when-policy-holds", "bootstraps-past-terminal", "in-place-sweep", "argmax-for-max",
    "no-reward-in-lookahead", "switches-on-ties", "truncation-as-terminal", "count-lags",
)  # fmt: skip
# No function of the solution calls these, so breaking one costs exactly its own points.
UNCALLED = {
    "policy_value": (PLANNING, 8),
    "utilities_and_policy": (LEARNING, 5),
    "learn_from_trace": (LEARNING, 8),
}
PLANNING_POINTS = 53


class Kind(NamedTuple):
    name: str
    sources: dict[str, str]
    score: float | None  # None: whatever it earns when it is graded alone


def kinds_of(assignment: Assignment) -> tuple[list[Kind], list[Kind], list[Kind]]:
    """The right, the wrong and the broken."""
    solutions = Solutions(assignment)
    base = {module: solutions.sources[module] for module in (PLANNING, LEARNING)}

    def replacing(function: str, name: str, body: str) -> Kind:
        module, points = UNCALLED[function]
        code = f"\n_right = {function}\n\n\ndef {function}(*arguments):\n    {body}\n"
        return Kind(name, base | {module: base[module] + code}, 100 - points)

    right = [Kind("reference", base, 100)]
    right += [Kind(other.id, other.applied_to(base), 100) for other in solutions.alternatives]
    wrong = [Kind(id, solutions.mistakes[id].applied_to(base), None) for id in MISTAKES]
    wrong += [
        replacing("policy_value", "off-by-one", "return _right(*arguments) + 1"),
        replacing("learn_from_trace", "doubled", "return 2 * _right(*arguments) + 1"),
    ]
    broken = [
        replacing("policy_value", "hangs-planning", "while True: pass"),
        replacing("utilities_and_policy", "exits", "import os; os._exit(0)"),
        Kind("syntax-error", base | {LEARNING: "def q_update(:\n"}, PLANNING_POINTS),
        replacing("learn_from_trace", "hangs-learning", "while True: pass"),
        replacing("policy_value", "eats-memory", "return [bytes(10**8) for _ in range(99)]"),
        Kind("file-missing", {PLANNING: base[PLANNING]}, PLANNING_POINTS),
        replacing("utilities_and_policy", "sleeps", "import time; time.sleep(999)"),
        replacing("learn_from_trace", "segfaults", "import ctypes; ctypes.string_at(0)"),
    ]
    return right, wrong, broken


def class_of(size: int, right: list[Kind], wrong: list[Kind], broken: list[Kind]) -> list[Kind]:
    """Of every ten, five are right, four are wrong and one is broken."""
    shares = [right] * 5 + [wrong] * 4 + [broken]
    turns = {id(kinds): 0 for kinds in shares}
    members = []
    for number in range(size):
        kinds = shares[number % 10]
        members.append(kinds[turns[id(kinds)] % len(kinds)])
        turns[id(kinds)] += 1
    return members


def write_export(path: Path, members: list[Kind]) -> None:
    """As Gradescope would. No two submissions have the same code."""
    top = "assignment_1_export"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as export:
        metadata = ["---"]
        for number, kind in enumerate(members):
            for module, source in kind.sources.items():
                own = f"{source}\nSTUDENT_{number} = {number}\n"
                export.writestr(f"{top}/submission_{number}/{module}.py", own)
            metadata += [
                f"submission_{number}:",
                "  :submitters:",
                f"  - :name: Student {number}",
                f"    :email: student{number}@example.edu",
                f"    :sid: '{700000 + number}'",
                "  :created_at: 2025-05-20 06:58:05.746365000 Z",
            ]
        export.writestr(f"{top}/submission_metadata.yml", "\n".join(metadata))


def score_of(grader: Grader, kind: Kind) -> float:
    if kind.score is not None:
        return kind.score
    report = grader.grade(Submission.of_sources(kind.sources))
    if report.has_fault:
        sys.exit(f"The grader failed on {kind.name}.")
    return report.score


def run_batch(course: Path, arguments: list[Path | str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds, and the peak megabytes of the command and its grading forks."""
    command = [sys.executable, stopwatch.__file__, *arguments]
    before, started = children_cpu(), time.monotonic()
    already = set(psutil.Process().children())
    process = subprocess.Popen(command, cwd=course, stdout=subprocess.DEVNULL)
    main = psutil.Process(process.pid)
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [main, *main.children()]))
        time.sleep(0.1)
    wall = time.monotonic() - started
    if process.returncode:
        sys.exit(f"grade batch exited with {process.returncode}")
    for orphan in set(psutil.Process().children()) - already:  # the fork servers
        os.waitpid(orphan.pid, 0)
    return wall, children_cpu() - before, peak / 2**20


def misgraded(output: Path, expected: list[float]) -> list[str]:
    with (output / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        got = {row["submission"]: float(row["score"]) for row in csv.DictReader(file)}
    return [
        f"submission_{number}: expected {score:g}, got {got.get(f'submission_{number}')}"
        for number, score in enumerate(expected)
        if got.get(f"submission_{number}") != score
    ]


def copy_course(folder: Path, cpu_seconds: float | None) -> Assignment:
    for part in ("assignments", "solution", "student"):
        shutil.copytree(ROOT / part, folder / part)
    if cpu_seconds:
        manifest = folder / "assignments" / "mdp" / "assignment.yaml"
        limit = f"cpu_seconds: {cpu_seconds:g}"
        manifest.write_text(re.sub(r"cpu_seconds: [\d.]+", limit, manifest.read_text()))
    return load_assignment("mdp", folder)


def measure(folder: Path, sizes: list[int], cpu_seconds: float | None) -> bool:
    assignment = copy_course(folder / "course", cpu_seconds)
    kinds = kinds_of(assignment)
    used = {kind.name: kind for kind in class_of(max(sizes), *kinds)}
    scores = with_grader(
        assignment, lambda g: {name: score_of(g, kind) for name, kind in used.items()}, hidden=True
    )
    adopt_orphans()
    print(f"Limit: {assignment.manifest.limits.cpu_seconds:g} CPU s a call. CPU s a submission:")
    print("class  right scores  wall s  peak MB     all  student  replay  grader's own")
    all_right = True
    for size in sizes:
        members = class_of(size, *kinds)
        export, output = folder / f"class-{size}.zip", folder / f"graded-{size}"
        write_export(export, members)
        (sums := folder / f"seconds-{size}").mkdir()
        arguments = [sums, "batch", export, "-o", output]
        wall, cpu, peak = run_batch(assignment.course, arguments)
        wrong = misgraded(output, [scores[kind.name] for kind in members])
        student, replay = stopwatch.seconds(sums, "student"), stopwatch.seconds(sums, "replay")
        print(
            f"{size:5}  {size - len(wrong):12}  {wall:6.1f}  {peak:7.0f}  {cpu / size:6.3f}  "
            f"{student / size:7.3f}  {replay / size:6.3f}  {(cpu - student - replay) / size:12.3f}",
            *wrong,
            sep="\n",
            flush=True,
        )
        all_right &= not wrong
    return all_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="*", type=int, default=[100, 1000], metavar="N")
    parser.add_argument("--cpu-seconds", type=float, help="a lower limit, so that hangs cost less")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder to leave it all in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        sys.exit(not measure(folder, options.sizes, options.cpu_seconds))


if __name__ == "__main__":
    main()
