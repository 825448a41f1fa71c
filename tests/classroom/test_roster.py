"""Who is in the gradebook after several exports were graded into one folder."""

import pytest
from small_class import listed, write_files

from autograder.classroom.exports import read_export
from autograder.classroom.kept_files import fingerprint
from autograder.classroom.output_folder import OutputFolder
from autograder.classroom.roster import Roster
from autograder.errors import UsageError


@pytest.fixture
def run(tmp_path):
    """Writes any files of the export, and keeps each submission's code in place of a result.

    Returns the code that counts by submission, with a ? where the score is not final.
    """

    def run(export, files=None, drop=()):
        folder = OutputFolder(tmp_path / "out")
        path = write_files(tmp_path / export, files or {})
        with folder.claimed("sums", pytest.fail):
            roster = Roster(folder, [])
            roster.join(read_export(path, folder.path, ["sums.py"]).entries)
            roster.drop(drop)
            roster.question_doubles()
            roster.commit()
            for entry in (entry for entry in roster.entries if entry.files):
                tree = entry.files()
                record = {"facts": entry.facts.stored(), "work": fingerprint(tree)}
                code = tree.read(min(tree.openers), 99).decode()
                folder.keep(entry.name, record | {"marks": {"raw_score": 1}, "code": code})
        return {
            e.name: folder.recall(e.name)["code"] + "?" * bool(e.doubts) for e in roster.entries
        }

    return run


def gradescope(*submissions):
    """Each is a number, which also orders them in time, and its students' names."""
    files = {"submission_metadata.yml": ""}
    for number, *names in submissions:
        part = listed(number, *names, created=f"2025-05-2{number} 12:00:00 Z")
        for place, name in enumerate(names):
            part = part.replace(f"'00{number}{place}'", f"id-{name[:3]}")
        files["submission_metadata.yml"] += part
        files[f"submission_{number}/sums.py"] = str(number)
    return files


def test_a_later_canvas_upload_counts_also_after_the_class_is_regraded(run):
    run("class", {"ann_11_901_sums.py": "a", "bob_12_902_sums.py": "old"})
    expected = {"ann_11": "a", "bob_12": "new", "cy_13": "c"}
    assert run("late", {"bob_LATE_12_903_sums.py": "new", "cy_13_904_sums.py": "c"}) == expected
    assert run("class") == run("late") == expected


def test_stragglers_may_be_downloaded_over_the_class(run, tmp_path):
    run("download", {"ann_11_901_sums.py": "a"})
    (tmp_path / "download" / "ann_11_901_sums.py").unlink()
    assert run("download", {"cy_13_904_sums.py": "a"}) == {"ann_11": "a", "cy_13": "a"}


def test_a_newer_export_replaces_what_was_resubmitted(run):
    run("monday", gradescope((1, "Ann"), (2, "Bob")))
    expected = {"submission_1": "1", "submission_3": "3"}
    assert run("friday", gradescope((1, "Ann"), (3, "Bob"))) == expected
    assert run("monday") == expected


def test_an_older_export_replaces_nothing(run):
    run("friday", gradescope((3, "Bob")))
    assert run("monday", gradescope((2, "Bob"))) == {"submission_2": "2?", "submission_3": "3?"}


def test_an_older_canvas_download_replaces_nothing(run):
    run("late", {"bob_12_903_sums.py": "new"})
    assert run("class", {"bob_12_902_sums.py": "old"}) == {"bob_12": "new?", "bob_12 (2)": "old?"}


def test_one_member_does_not_replace_the_work_of_a_group(run):
    run("class", gradescope((1, "Ann", "Bob")))
    expected = {"submission_1": "1?", "submission_2": "2?"}
    assert run("late", gradescope((2, "Ann"))) == run("class") == expected


def test_one_folder_name_may_be_two_students(run):
    run("one", gradescope((1, "Ann")))
    expected = {"submission_1": "1", "submission_1 (2)": "1"}
    assert run("two", gradescope((1, "Bob"))) == run("one") == run("two") == expected


def test_a_moved_export_is_the_same_export(run):
    files = {"ann/sums.py": "a", "bob/sums.py": "b"}
    assert run("here", files) == run("there", files) == {"ann": "a", "bob": "b"}


def test_a_name_alone_does_not_say_which_work_counts_but_drop_does(run, tmp_path):
    run("class", {"ann/sums.py": "a", "lee/sums.py": "old"})
    assert run("late", {"lee/sums.py": "new"}) == {"ann": "a", "lee": "old?", "lee (2)": "new?"}
    expected = {"ann": "a", "lee (2)": "new"}
    assert run("late", drop=["lee"]) == run("late", drop=["lee"]) == run("class") == expected
    assert run("class", drop=[str(tmp_path / "late")]) == {"ann": "a"}
    with pytest.raises(UsageError, match="no submission or export anne"):
        run("class", drop=["anne"])


def test_one_sid_under_two_spellings_is_one_person(run):
    files = gradescope((1, "Ann Lee"), (2, "Anne Lee"), (3, "Bob"))
    assert run("class", files) == {"submission_1": "1?", "submission_2": "2?", "submission_3": "3"}


def test_a_folder_of_the_tas_own_is_not_written_into(tmp_path):
    write_files(tmp_path, {".bellmark/sheets.json": "{}", "feedback/ann.html": "mine"})
    with pytest.raises(UsageError, match="feedback was not written by"):
        OutputFolder(tmp_path)
