import io
import os
import sys
import unicodedata
from datetime import datetime, timezone

import pytest
from small_class import listed, write_files, write_zip

from autograder.classroom.exports import read_export
from autograder.engine.submission.file_tree import Refused
from autograder.errors import UsageError
from autograder.reporting.class_results import Student


def read(path):
    return read_export(path, path / "out", ["sums.py"])


def contents(entry):
    tree = entry.files()
    return {str(path): tree.read(path, 99).decode() for path in tree.openers}


@pytest.fixture(params=["unpacked", "zipped"])
def export_of(request, tmp_path):
    if request.param == "zipped":
        return lambda files: read(write_zip(tmp_path / "class.zip", files))
    return lambda files: read(write_files(tmp_path / "class", files))


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["ann/sums.py", "bob.zip", "cy.py", "di.rar"], ["ann", "bob.zip", "cy.py", "di.rar"]),
        (["hw/ann/sums.py", "hw/bob/sums.py", "__MACOSX/hw/._ann", ".DS_Store"], ["ann", "bob"]),
        (["hw/all/ann.zip", "hw/all/bob.zip", "hw/README.md"], ["ann.zip", "bob.zip"]),
        (["hw/ann.py", "hw/bob.py", "hw/c.zip", "hw/d.zip", "hw/e.zip"], None),
        (["ann/sums.py"], ["ann"]),
        (["ann/code/sums.py"], ["ann"]),
        (["ann/sums.py", "ann/data/x", "ann/plots/y"], ["ann"]),
        (["class/ann/sums.py"], ["ann"]),
        (["class/ann.py", "class/bob.py"], None),
        (["hw/ann/sums.py", "hw/bob/sums.py", "hw/sums.py"], ["ann", "bob", "sums.py"]),
        (["ann_2025_05_hw.zip", "bob_2025_05_hw.zip"], None),
        (["ann_2025_05_hw.zip"], None),
        (["ann_2025_11_hw.zip", "bob_2024_12_hw.zip"], None),
        (["ann_20250520_2359_hw.zip", "bob_20250519_1100_hw.zip"], None),
        (["ann_188_1001_hw.zip", "bob_188_1002_hw.zip"], None),
        (["ann/sums.py", "cy_2025_11_hw.zip"], ["ann", "cy_2025_11_hw.zip"]),
        (["hw_1_2_ann.zip", "hw_1_2_bob.zip"], None),
        (["ann/sums.py", "bob/sums.py", "cy_2025_05_hw.zip"], ["ann", "bob", "cy_2025_05_hw.zip"]),
    ],
)
def test_a_plain_folder_has_a_submission_for_each_student(export_of, files, names):
    export = export_of(dict.fromkeys(files, ""))
    assert [e.name for e in export.entries] == (names or [f.split("/")[-1] for f in files])


def test_a_gradescope_export_drops_nobody(export_of):
    metadata = (
        listed(1, "Zoë Ng", "Bob") + listed(2, "Cy") + listed(3, "Cy").replace("0030", "0020")
    )
    files = {f"a_export/submission_{n}/sums.py": str(n) for n in (1, 3, 4)}
    group, absent, again, unlisted = export_of(
        files | {"a_export/submission_metadata.yml": metadata}
    ).entries

    assert group.students == [
        Student("Zoë Ng", "zoë@example.edu", "0010"),
        Student("Bob", "bob@example.edu", "0011"),
    ]
    assert group.facts.submitted == datetime(2025, 5, 20, 12, 0, 0, 746365, timezone.utc)
    with pytest.raises(Refused, match="holds no files"):
        absent.files()
    assert again.students == [Student("Cy", "cy@example.edu", "0020")]
    assert (contents(unlisted), unlisted.students) == ({"sums.py": "4"}, [Student("")])
    assert "whose" in unlisted.facts.notes[0]


def test_metadata_is_read_as_ruby_writes_it(export_of):
    metadata = """\ufeff---
submission_1:
  :history:
  - :submitters: &1
    - {":name": !binary Wm/Dqw==, ":email": , ":sid": 0123}
    - {":name": No}
    :score: 1.0
  :submitters: *1
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &2 2020-02-27 06:58:05.000000000 Z
    time: *2
  :score: '7.5'
  :results: {tests: [{score: 3}], extra_data: }
submission_2: {":score": .nan, ":submitters": 3, ":results": []}
""".replace("\n", "\r\n")
    first, second = export_of({"submission_metadata.yml": metadata}).entries
    first, second = first.facts, second.facts
    assert first.students == [Student("Zoë", "", "0123"), Student("No")]
    assert (first.old_score, first.submitted.day, first.rate_limited) == (7.5, 27, False)
    assert (second.old_score, second.submitted) == (None, None)


@pytest.mark.parametrize("between", ["...\n", "...\n---\n", "---\n", "...\r\n"])
def test_metadata_goes_on_after_the_end_of_a_document(export_of, between):
    kept_lines = ":results:\n  output: |+\n    ...\n" + "    long\n" * 3000
    metadata = between.join(listed(n, f"S{n}", more=kept_lines) for n in range(3)) + between
    entries = export_of({"submission_metadata.yml": metadata}).entries
    assert [(e.students[0].sid, e.facts.submitted.day) for e in entries] == [
        ("0000", 20), ("0010", 20), ("0020", 20),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "metadata", ["", "a: 1\n...\na: 2", "- a", "a: [", b"a: \xff", "a: 1\na: 2", "[" * 500]
)
def test_unreadable_metadata_is_named(export_of, metadata):
    with pytest.raises(UsageError, match=r"submission_metadata\.yml .* Export the submissions"):
        export_of({"submission_metadata.yml": metadata, "submission_1/sums.py": ""})


def test_canvas_files_are_sorted_by_student(export_of):
    export = export_of(
        {
            "o_brien_zoë_LATE_4711_90001_sums.py": "old",
            "o_brien_zoë_LATE_4711_90005_sums-1.py": "new",
            "o_brien_zoë_LATE_4711_90006_my_tools-1.py": "tools",
            "team_2_4712_90002_part-1.py": "one",
            "team_2_4712_90003_part-2.py": "two",
            "lee_4713_90004_2_sums.py": "first lee",
            "lee_4714_text.html": "second lee",
            "LATE_anon_x7Kq2_90007_sums.py": "anonymous",
            "stray.py": "stray",
        }
    )
    found = {e.name: (e.students[0].sid, e.facts.marked_late, contents(e)) for e in export.entries}
    assert found == {
        "o_brien_zoë_4711": ("4711", True, {"sums.py": "new", "my_tools.py": "tools"}),
        "team_2_4712": ("4712", False, {"part-1.py": "one", "part.py": "two"}),
        "lee_4713": ("4713", False, {"2_sums.py": "first lee"}),
        "lee_4714": ("4714", False, {"text.html": "second lee"}),
        "anon_x7Kq2": ("", True, {"sums.py": "anonymous"}),
        "stray.py": ("", None, {"stray.py": "stray"}),
    }


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


UUID = "3f2b8c1e-7a4d-4e0b-9c55-0d1e2f3a4b5c"
NOTEBOOK = "work.ipynb"


@pytest.mark.parametrize(
    ("uploads", "graded", "left_out"),
    [
        (
            {"sums.py": "a", "20231234_notes.py": "b"},
            {"sums.py": "a", "20231234_notes.py": "b"},
            "",
        ),
        ({"1_2_3_sums.py": "a"}, {"1_2_3_sums.py": "a"}, ""),
        ({"sums.py": "a", f"tools-{UUID}.py": "b"}, {"sums.py": "a", "tools.py": "b"}, ""),
        ({"sums-7.py": "old", f"sums-{UUID}.py": "new"}, {"sums.py": "new"}, "sums-7.py"),
        ({"data-1.csv": "a"}, {"data.csv": "a", "data-1.csv": "a"}, ""),
        ({"sums.py": "old", "hw.zip": {"hw/sums.py": "new"}}, {"sums.py": "new"}, "sums.py"),
        ({"sums.py": "old", "hw.zip": {NOTEBOOK: "new"}}, {NOTEBOOK: "new"}, "sums.py"),
        ({NOTEBOOK: "old", "hw.zip": {"sums.py": "new"}}, {"sums.py": "new"}, NOTEBOOK),
        ({"b.zip": {"sums.py": "old"}, "a.zip": {"sums.py": "new"}}, {"sums.py": "new"}, "b.zip"),
        (
            {"hw.zip": {"hw/sums.py": "old", "hw/tools.py": "b"}, "sums.py": "new"},
            {"sums.py": "new", "tools.py": "b"},
            "hw.zip",
        ),
        ({"sums.py": "a", "plots.zip": {"p.png": "b"}}, {"sums.py": "a", "p.png": "b"}, ""),
    ],
)
def test_of_a_canvas_students_uploads_the_newest_is_graded(export_of, uploads, graded, left_out):
    files = {
        f"leeann_4711_{number}_{name}": zipped(content) if name.endswith(".zip") else content
        for number, (name, content) in enumerate(uploads.items(), 99999)
    }
    (entry,) = export_of(files).entries
    assert (entry.students[0].sid, contents(entry)) == ("4711", graded)
    assert [note.split()[-1] for note in entry.files().notes] == [f"{left_out}."] * bool(left_out)


def test_older_work_does_not_stand_in_for_a_damaged_canvas_zip(export_of):
    (entry,) = export_of({"lee_4711_901_sums.py": "old", "lee_4711_902_hw.zip": "?"}).entries
    with pytest.raises(Refused, match="not a readable zip"):
        entry.files()


def test_a_canvas_id_under_two_spellings_is_still_an_id(export_of):
    export = export_of({"leeann_4711_901_sums.py": "", "leeanne_4711_902_sums.py": ""})
    assert [entry.students[0].canvas_id for entry in export.entries] == ["4711", "4711"]


@pytest.mark.parametrize(
    ("inner", "beside"),
    [
        (["x/submission_metadata.yml", "x/submission_1/sums.py"], []),
        (["x/submission_metadata.yml", "x/submission_1/sums.py"], ["ann/sums.py", "bob/sums.py"]),
        (["ann_4711_901_sums.py", "bob_4712_902_sums.py"], ["README.md"]),
        (["ann_4711_901_sums.py", "bob_4712_902_sums.py"], ["cy/sums.py"]),
        (["hw/ann/sums.py", "hw/bob/sums.py"], []),
        (["ann.zip", "bob.zip"], []),
    ],
)
def test_an_export_inside_another_is_not_one_student(export_of, inner, beside):
    with pytest.raises(UsageError, match=r"inner\.zip, in .* holds a whole class"):
        export_of({"inner.zip": zipped(dict.fromkeys(inner, ""))} | dict.fromkeys(beside, ""))


def test_drafts_in_a_students_zip_are_no_class(export_of):
    files = {"ann.zip": zipped({"v1/sums.py": "", "v2/sums.py": ""}), "bob/sums.py": ""}
    assert [entry.name for entry in export_of(files).entries] == ["ann.zip", "bob"]


@pytest.mark.parametrize("more", [["a.zip", "b.zip"], ["run_11_100_a.py", "run_22_200_b.py"]])
def test_a_lone_straggler_may_have_files_that_look_like_a_class(export_of, more):
    files = {"ann.zip": zipped(dict.fromkeys(["sums.py", *more], ""))}
    assert [entry.name for entry in export_of(files).entries] == ["ann.zip"]


def test_unsafe_entries_are_refused_by_name(tmp_path):
    unsafe = ["../up.py", "/etc/absolute.py", "C:\\drive.py", "ann/../../sideways.py"]
    files = {"ann/sums.py": "ann", "bob\\sums.py": "bob"} | dict.fromkeys(unsafe, "")
    export = read(write_zip(tmp_path / "class.zip", files))
    assert list(map(contents, export.entries)) == [{"sums.py": "ann"}, {"sums.py": "bob"}]
    for name, warning in zip(unsafe, export.warnings, strict=True):
        assert name.replace("\\", "/") in warning


def test_names_become_distinct_file_names(tmp_path):
    names = ["Zoë", unicodedata.normalize("NFD", "zoë"), "é" * 300, "a\x1b[2J\nb", "JosXX"]
    path = write_zip(tmp_path / "class.zip", {f"{name}/sums.py": "" for name in names})
    path.write_bytes(path.read_bytes().replace(b"JosXX", "José".encode()))  # with no UTF-8 flag
    assert {e.name for e in read(path).entries} == {
        "Zoë", "zoë (2)", "é" * 100, "a\\x1b[2J b", "José",
    }  # fmt: skip


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_folder_name_need_not_be_text(tmp_path):
    write_files(tmp_path, {os.fsdecode(b"Jos\xe9/sums.py"): "his", "out/grades.csv": ""})
    (entry,) = read(tmp_path).entries
    assert (entry.name, contents(entry)) == ("Jos\\udce9", {"sums.py": "his"})


def test_what_is_no_class_is_refused(tmp_path):
    write_files(tmp_path, {"one/sums.py": "", "none/README.md": "", "bad.zip": "no"})
    for name, why in {
        "one": "grade local", "none": "no submissions", "bad.zip": "readable zip", "gone": "is no",
    }.items():  # fmt: skip
        with pytest.raises(UsageError, match=why):
            read(tmp_path / name)
