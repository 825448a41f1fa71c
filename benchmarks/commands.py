"""Every other command, on a shipped assignment as it is and with ten times its cases."""

import shutil
from pathlib import Path

import yaml

from benchmarks.graders import Bellmark
from benchmarks.measure import Cost, measure
from benchmarks.rig import Rig, table
from benchmarks.workload import record

ASSIGNMENT = "mdp"
MISTAKE = f"solution/{ASSIGNMENT}/mistakes/argmax_for_max.py"
KEPT_VARIANTS = (Path(MISTAKE).stem, "in_place_sweep", "no_reset", "linear_solve")
CLASS_SIZE = 2
_STAFF_ONLY = ("mistakes", "alternatives", "oracles.py")
# Each with the exit status that shows that it did its work.
COMMANDS = {
    "local": 1,
    "local solution": 0,
    "local solution --hidden": 0,
    f"local {MISTAKE} --hidden": 1,
    f"local {MISTAKE} --html page.html": 1,
    "show planning-1": 0,
    "regen --check": 0,
    "build": 0,
    "handout": 0,
    "batch class -o graded": 0,
    "new extra": 0,
}


def commands(rig: Rig) -> None:
    ours, whole = rig.install(Bellmark), rig.folder() / "course"
    measure([ours.program, "init", whole, "--quick"], rig.scratch)
    _at_both_sizes(rig, whole, COMMANDS)


def proofs(rig: Rig) -> None:
    """The commands that grade every known answer, and so take minutes at ten times the size."""
    ours, whole = rig.install(Bellmark), rig.folder() / "course"
    measure([ours.program, "init", whole, "--quick"], rig.scratch)
    _at_both_sizes(rig, whole, {"verify": 0, "regen": 0})


def _at_both_sizes(rig: Rig, whole: Path, wanted: dict[str, int]) -> None:
    ours = rig.install(Bellmark)
    courses = [_scaled(whole, rig.folder() / "course", times, ours.python) for times in (1, 10)]
    rows = []
    for words, status in wanted.items():
        usual, large = (measure([ours.program, *words.split()], course) for course in courses)
        label = words.replace(MISTAKE, "MISTAKE")
        growth = f"{large.cpu / usual.cpu:.1f}×"
        rows.append((f"`{label}`", *_cells(usual, status), *_cells(large, status), growth))
    header = ("`grade`", "Wall, s", "CPU, s", "10× cases: wall, s", "CPU, s", "Growth in CPU")
    table(
        f"`{ASSIGNMENT}`, with {len(KEPT_VARIANTS)} of its mistakes and alternatives", header, rows
    )


def _cells(cost: Cost, status: int) -> tuple[str, str]:
    surprise = f" (**exit {cost.status}**)" if cost.status != status else ""
    return f"{cost.wall:.2f}{surprise}", f"{cost.cpu:.2f}"


def _scaled(whole: Path, course: Path, times: int, python: Path) -> Path:
    shutil.copytree(whole, course)
    solution = course / "solution" / ASSIGNMENT
    for path in solution.glob("*/*.py"):
        if path.stem not in KEPT_VARIANTS:
            path.unlink()
    for number in range(CLASS_SIZE):
        folder = course / "class" / f"student{number}"
        shutil.copytree(solution, folder, ignore=shutil.ignore_patterns(*_STAFF_ONLY))
    path = course / "assignments" / ASSIGNMENT / "assignment.yaml"
    manifest = yaml.safe_load(path.read_bytes())
    for entries in [*manifest["cases"].values(), *manifest["hidden_cases"].values()]:
        for entry in entries:
            entry["count"] = times * entry.get("count", 1)
    path.write_text(yaml.safe_dump(manifest, sort_keys=False))
    record(course, python)
    return course
