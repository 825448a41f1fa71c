"""`grade batch` on a folder that holds results: stragglers, adjustments, and failures."""

import errno
import json
import shutil
import sys
import zipfile

import pytest
from small_class import (
    HALF_RIGHT,
    RIGHT,
    batch,
    code,
    listed,
    read_csv,
    small_course,
    write_files,
    write_zip,
)
from support import ROOT, edit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")
LATE_RULE = "late: {percent_per_day: 10, grace_minutes: 15}\n"
LATE = "2025-05-22 12:00:00.000000000 Z"
DUE = ("--due", "2025-05-20 23:59 -07:00")


@pytest.fixture
def course(tmp_path):
    return small_course(tmp_path / "course", LATE_RULE)


def export_of(path, *submissions):
    """Each is its part of the metadata, and its code."""
    files = {f"{part.split(':')[0]}/sums.py": source for part, source in submissions}
    metadata = "".join(part for part, _ in submissions)
    return write_zip(path, files | {"submission_metadata.yml": metadata})


def for_canvas(course):
    return {row["Student"]: row["Arithmetic"] for row in read_csv(course / "out" / "canvas.csv")}


def test_stragglers_join_the_class_and_a_regrade_reaches_everyone(course, tmp_path):
    export = export_of(
        tmp_path / "class.zip",
        (listed(1, "Ann", "Bob"), HALF_RIGHT),
        (listed(2, "Cy", created=LATE), RIGHT),
    )
    write_files(
        course,
        {
            "more.csv": "email,days\ncy@example.edu,1\ndi@example.edu,2\n",
            "points.csv": "name,points,reason,notes\nAnn,2.5,Clear <b>text,generous\nCy,4,,\n",
        },
    )
    run = batch(course, export, *DUE, "--extensions", "more.csv", "--adjust", "points.csv")
    assert run.scores == {"Ann": "7.5", "Bob": "7.5", "Cy": "13"}
    assert (run.table["Ann"]["raw_score"], run.table["Ann"]["adjustment"]) == ("5", "2.5")
    result = json.loads((course / "out" / "results" / "submission_1.json").read_text())
    assert (result["score"], result["extra_data"]["raw_score"]) == (7.5, 5)
    assert "Adjusted by +2.5: Clear <b>text." in result["output"]
    page = (course / "out" / "feedback" / "submission_1.html").read_text("utf-8")
    assert "Score: 7.5/10" in page and "Clear &lt;b&gt;text" in page and "halve(3)" in page
    for private in ("Ann", "Bob", "Cy", "example.edu", "generous", "--hidden", str(tmp_path)):
        assert private not in page

    # The class's export is gone, the checks have changed, and the CSV now holds just a straggler.
    export.unlink()
    edit(course / "assignments" / "sums" / "hidden" / "test_hidden.py", "2 * 7", "3 * 7")
    write_files(course, {"points.csv": "name,points\nEd,1\n"})
    late = export_of(
        tmp_path / "late.zip",
        (listed(3, "Di", created=LATE), RIGHT),
        (listed(4, "Ed", created=LATE), RIGHT),
    )
    run = batch(course, late, "--adjust", "points.csv")
    expected = {"Ann": "4.5", "Bob": "4.5", "Cy": "10.3", "Di": "7", "Ed": "6.6"}
    assert run.scores == for_canvas(course) == expected

    write_files(course, {"points.csv": "name,points\nAnn,0\n"})
    run = batch(course, late, "--adjust", "points.csv")
    assert run.scores == expected | {"Ann": "2", "Bob": "2", "Ed": "5.6"}
    assert "Graded 0, and kept 4" in run.output


def test_results_of_the_first_release_open_whole(course, tmp_path):
    """The fixture is what Bellmark 0.1 wrote for this course."""
    out = course / "out"
    zipfile.ZipFile(ROOT / "tests" / "fixtures" / "first_release_batch.zip").extractall(out)
    rows, scores = read_csv(out / "grades.csv"), for_canvas(course)
    results = {path: path.read_bytes() for path in (out / "results").iterdir()}
    run = batch(course, export_of(tmp_path / "late.zip", (listed(4, "Ed"), RIGHT)), *DUE)

    assert run.status == 0, run.output
    for row in rows:
        now = run.table[row["name"]]
        assert now["notes"].startswith(row.pop("notes")[:100])
        assert now.items() >= row.items()
    assert for_canvas(course) == scores | {"Ed": "10"} and len(scores) == 3
    assert {path: path.read_bytes() for path in results} == results
    assert run.table["Di"]["attention"] == "not-final syntax-error"
    assert "halve(3)" in (out / "feedback" / "submission_2.html").read_text("utf-8")

    again = [(listed(2, "Cy"), RIGHT), (listed(3, "Di"), HALF_RIGHT)]
    run = batch(course, export_of(tmp_path / "again.zip", *again))
    assert run.scores == {"Ann": "10", "Bob": "10", "Cy": "10", "Di": "5", "Ed": "10"}
    assert "The export of the others lacks it" in run.table["Ann"]["notes"]
    assert for_canvas(course) == {"Cy": "10", "Di": "5", "Ed": "10"}


def test_who_needs_a_person_is_named_and_doubtful_zeros_stay_out_of_canvas(course, tmp_path):
    hidden = course / "assignments" / "sums" / "hidden" / "test_hidden.py"
    edit(hidden, "import weight", "import visibility, weight")
    edit(hidden, "def test_halve", "@visibility('hidden')\ndef test_halve")
    sources = {
        "Right": RIGHT,
        "Stub": code(halve="raise NotImplementedError"),
        "Typo": "def double(:\n",
        "Odd": code(halve="return x / 2 if x < 5 else 1234"),
        "Empty": None,
    }
    files = {"submission_metadata.yml": ""}
    for number, (name, source) in enumerate(sources.items()):
        old = 10 if name == "Empty" else 0
        files["submission_metadata.yml"] += listed(number, name, more=f":score: {old}")
        files[f"submission_{number}/{'sums.py' if source else ''}"] = source or ""
    run = batch(course, write_zip(tmp_path / "class.zip", files), *DUE)

    assert {name: row["attention"] for name, row in run.table.items()} == {
        "Right": "", "Stub": "untouched-stubs", "Typo": "syntax-error", "Odd": "unexplained",
        "Empty": "empty fell",
    }  # fmt: skip
    assert "Needs attention: 4 submissions (1 empty, 1 syntax-error," in run.output
    assert "canvas.csv holds back 1 (nothing to grade): Empty." in run.output
    assert "Empty" not in for_canvas(course)
    page = (course / "out" / "feedback" / "submission_3.html").read_text("utf-8")
    assert "Score: 7/10" in page and "halve(7)" not in page and "1234" not in page


FAILING_DISK = """
import builtins, functools, io, os

def failing(real):
    def call(path, *more, **options):
        if str(path).endswith({ending!r}):
            raise OSError({number}, os.strerror({number}), str(path))
        return real(path, *more, **options)
    return call

# Python 3.10's pathlib would bind a plain function as a method.
builtins.open = io.open = functools.partial(failing(io.open))
"""


def failing(tmp_path, ending, number):
    """An environment in which opening a path with that ending fails."""
    code = FAILING_DISK.format(ending=ending, number=number)
    return {"PYTHONPATH": str(write_files(tmp_path / str(number), {"sitecustomize.py": code}))}


def test_a_failure_of_the_machine_is_no_zero_and_is_not_kept(course, tmp_path):
    export = write_files(
        tmp_path / "class", {"ann_11_901_sums.py": RIGHT, "bob_12_902_sums.py": RIGHT}
    )
    run = batch(course, export, env=failing(tmp_path, "902_sums.py", errno.EIO))
    assert (run.status, run.scores) == (3, {"ann": "10", "bob": ""})
    assert run.table["bob"]["attention"] == "grader-fault"
    assert "Input/output error" in run.table["bob"]["notes"]
    assert json.loads((course / "out" / "results" / "bob_12.json").read_text())["score"] is None
    assert for_canvas(course) == {"ann": "10"}

    # A record that cannot be read is not a record that is absent.
    run = batch(course, export, env=failing(tmp_path, "graded/ann_11.json", errno.EMFILE))
    assert run.status == 2
    assert "ann_11.json: Too many open files" in run.output

    assert batch(course, export).scores == for_canvas(course) == {"ann": "10", "bob": "10"}


def test_a_damaged_download_or_a_lost_copy_gives_no_final_score(course, tmp_path):
    export = tmp_path / "class.zip"
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr("ann_11_901_sums.py", RIGHT)
        archive.writestr("bob_12_902_sums.py", RIGHT + "# bob")
    export.write_bytes(export.read_bytes().replace(b"# bob", b"# b0b"))
    assert batch(course, export).table["bob"]["attention"] == "not-final missing-files"

    shutil.rmtree(course / "out" / "work")
    edit(course / "assignments" / "sums" / "hidden" / "test_hidden.py", "2 * 7", "3 * 7")
    run = batch(course, write_files(tmp_path / "late", {"cy_13_903_sums.py": RIGHT}))
    assert "not been graded by today's checks" in run.table["ann"]["notes"]
    assert (run.scores["ann"], for_canvas(course)) == ("10", {"cy": "7"})
