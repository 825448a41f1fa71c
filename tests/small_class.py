"""A course of two functions that grades in an instant, and exports of a class that took it."""

import csv
import textwrap
import zipfile

from support import grade

MANIFEST = """
format: 1
title: Arithmetic
files: {sums.py: [double, halve]}
points: {public: 4, hidden: 6}
limits: {cpu_seconds: 0.3, memory_mb: 100}
"""
SUITE = """
from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import expect_close


@weight({weight})
def test_double(student):
    "It doubles."
    expect_close(student.double({x}), 2 * {x})


@weight({weight})
def test_halve(student):
    "It halves."
    expect_close(student.halve({x}), {x} / 2)
"""


def code(double="return 2 * x", halve="return x / 2"):
    """Each function is worth 5 points."""
    return f"def double(x):\n    {double}\n\n\ndef halve(x):\n    {halve}\n"


RIGHT, HALF_RIGHT = code(), code(halve="return x / 3")


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def small_course(folder, rules=""):
    return write_files(
        folder,
        {
            "assignments/sums/assignment.yaml": MANIFEST + rules,
            "assignments/sums/public/test_public.py": SUITE.format(weight=2, x=3),
            "assignments/sums/hidden/test_hidden.py": SUITE.format(weight=3, x=7),
            "solution/sums/sums.py": RIGHT,
        },
    )


def listed(number, *names, created="2025-05-20 12:00:00.746365000 Z", more=""):
    """One submission's part of submission_metadata.yml."""
    people = "".join(
        f"  - :name: {name}\n    :email: {name.split()[0].lower()}@example.edu\n"
        f"    :sid: '00{number}{place}'\n"
        for place, name in enumerate(names)
    )
    more = textwrap.indent(textwrap.dedent(more), "  ")
    return f"submission_{number}:\n  :submitters:\n{people}  :created_at: {created}\n{more}\n"


def batch(course, export, *options, **more):
    """Grades into the course's out/. The run gets `table`: grades.csv's rows, by name."""
    run = grade("batch", export, "-o", "out", *options, cwd=course, **more)
    run.output = " ".join(run.output.split())
    if run.status in (0, 3):
        run.table = {row["name"]: row for row in read_csv(course / "out" / "grades.csv")}
        run.scores = {name: row["score"] for name, row in run.table.items()}
    return run


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
