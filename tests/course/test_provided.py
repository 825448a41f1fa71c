"""Provided and collected files, from the author's folder to a student's grade."""

import shutil
import zipfile

import pytest
from miniature import HEADER
from small_class import write_files

from autograder.authoring.handout import handout
from autograder.authoring.pins import distributions
from autograder.authoring.regen import regenerate
from autograder.authoring.stubs import make_stubs
from autograder.authoring.verify import check_reference
from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import read_submission
from autograder.errors import CourseError
from autograder.parallel import no_progress

SHOP = """
from pathlib import Path
import notes
from lib.rates import RATE
from util import Item
def price(item):
    # BEGIN SOLUTION
    assert isinstance(item, Item)
    return item.count * RATE * int(open("data/cost.csv").read()) + notes.FEE
    # END SOLUTION
def size():
    # BEGIN SOLUTION
    return len(Path(__file__).with_name("blob.bin").read_bytes())
    # END SOLUTION
"""
SUITE = """
from util import Item
@weight(1)
def test_price(student, reference):
    cost = int(provided_path("data/cost.csv").read_text())
    assert student.price(Item(2)) == reference.price(Item(2)) == 2 * 3 * cost + 1
@weight(1)
def test_size(student, reference):
    assert student.size() == reference.size()
"""
MANIFEST = """
format: 1
title: A
files: {shop.py: [price, size], notes.py: [], essay.md: []}
points: {public: 2, hidden: 0, manual: 5}
provided: [util.py, lib, data/, blob.bin]
"""
SOLUTION = {
    "shop.py": SHOP,
    "notes.py": "FEE = 1\n# BEGIN SOLUTION\nSECRET = 2\n# END SOLUTION\n",
    "util.py": "class Item:\n    def __init__(self, count):\n        self.count = count\n",
    "lib/rates.py": "RATE = 3\n",
    "data/cost.csv": "7\n",
    "essay.md": "The model answer.",
}


def course_in(folder, manifest=MANIFEST, **changes):
    write_files(folder / "solution/a", SOLUTION | changes)
    (folder / "solution/a/blob.bin").write_bytes(b"\xff\r\n\0")
    own = {"assignment.yaml": manifest, "public/test_a.py": HEADER + SUITE, "README.md": "# A"}
    write_files(folder / "assignments/a", own)
    return load_assignment("a", folder)


@pytest.fixture(scope="module")
def courses(tmp_path_factory):
    folder = tmp_path_factory.mktemp("provided")
    staff = course_in(folder / "staff")
    assert not regenerate(staff, {}, no_progress).misses
    handout(staff, folder / "handout.zip")
    zipfile.ZipFile(folder / "handout.zip").extractall(folder)
    return {"staff": staff, "handout": load_assignment("a", folder / "a")}


@pytest.mark.parametrize("who", ["staff", "handout"])
def test_the_grader_supplies_its_own_copies(courses, who, tmp_path):
    assignment = courses[who]
    assert (assignment.student / "blob.bin").read_bytes() == b"\xff\r\n\0"
    assert not (assignment.student / "essay.md").exists()
    spoilt = {"data/cost.csv": "0", "util/__init__.py": "", "lib/rates.py": "RATE = 3\r\n"}
    uploads = [
        {"shop.py": SHOP},
        {f"deep/{name}": text for name, text in (spoilt | {"shop.py": SHOP}).items()}
        | {"Essay.md": ""},
        {"shop.py": SHOP, "notes.py": "FEE = 2", "essay.md": ""},
    ]
    folders = [write_files(tmp_path / str(n), files) for n, files in enumerate(uploads)]
    alone, edited, own_notes = with_grader(
        assignment,
        lambda g: [g.grade(read_submission(f, assignment), trusted=True) for f in folders],
        hidden=False,
    )
    assert (alone.score, edited.score, own_notes.score) == (2, 2, 1)
    assert [note.split(".")[0] for note in alone.notes + edited.notes] == [
        "essay",
        "Your deep/data/cost",
    ]


def test_the_handout_holds_nothing_secret(courses):
    own = [
        p for f in ("student", "assignments") for p in (courses["handout"].course / f).rglob("*")
    ]
    texts = b"".join(path.read_bytes() for path in own if path.is_file())
    assert b"FEE" in texts and b"SECRET" not in texts and b"model answer" not in texts


def test_a_change_of_data_reaches_the_record_and_the_students_folder(courses, tmp_path):
    shutil.copytree(courses["staff"].course, tmp_path / "c")
    assignment = load_assignment(
        "a", write_files(tmp_path / "c", {"solution/a/data/cost.csv": "8"})
    )
    outcome = regenerate(assignment, {}, no_progress, certify=False)
    assert outcome.changes and (assignment.student / "data/cost.csv").read_text() == "8"


@pytest.mark.parametrize(
    ("old", "new", "changes", "words"),
    [
        ("util.py, ", "", {}, r"imports util.*`provided: \[util.py\]`"),
        ("lib, ", "", {}, r"`provided: \[lib\]`"),
        ("blob.bin", "blob.csv", {}, "blob.csv is missing"),
        ("blob.bin", "../b/x.py", {}, "in the solution's folder"),
        ("blob.bin", "mistakes", {}, "secret"),
        ("blob.bin", "shop.py", {}, "both `files` and `provided`"),
        ("essay.md: []", "essay.md: [f]", {}, "only a .py file"),
        ("", "", {"util.py": SOLUTION["notes.py"]}, "handed out whole"),
    ],
)
def test_a_slip_is_refused_with_its_remedy(tmp_path, old, new, changes, words):
    with pytest.raises(CourseError, match=words):
        make_stubs(course_in(tmp_path, MANIFEST.replace(old, new), **changes))


def test_data_that_only_the_solution_finds_is_named(tmp_path):
    assignment = course_in(tmp_path, MANIFEST.replace(", blob.bin", ""))
    regenerate(assignment, {}, no_progress, certify=False)
    [miss] = with_grader(assignment, check_reference, hidden=True).misses
    assert "Add blob.bin to `provided`" in miss


def test_a_submodule_permits_its_package(tmp_path):
    packages = course_in(tmp_path, MANIFEST + "packages: [numpy.linalg]").manifest.packages
    assert (packages, distributions(packages)) == (["numpy", "numpy.linalg"], ["numpy"])
