"""An assignment with no MDP in it goes through every command, on the engine as it is."""

import csv
import shutil
import zipfile

import pytest
from support import ROOT, grade, grade_local

MISTAKE = "solution/words/mistakes/keeps_case.py"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = shutil.copytree(ROOT / "tests/fixtures/words", tmp_path_factory.mktemp("c") / "course")
    run = grade("regen", "--seed", 1, cwd=folder)  # which also verifies it
    assert run.status == 0, run.output
    return folder


def mistaken(course):
    return (course / "solution/words/counting.py").read_text() + (course / MISTAKE).read_text()


def unpacked(course, command, folder):
    run = grade(command, "-o", folder / "made.zip", cwd=course)
    assert run.status == 0, run.output
    with zipfile.ZipFile(folder / "made.zip") as archive:
        archive.extractall(folder)
    return folder


def test_local(course, tmp_path):
    assert grade_local(tmp_path, "solution", "--hidden", cwd=course).score == 10
    assert grade_local(tmp_path, cwd=course).score == 0


def test_the_built_zip_holds_a_course_that_grades(course, tmp_path):
    built = unpacked(course, "build", tmp_path) / "course"
    assert grade_local(tmp_path, "solution", "--hidden", cwd=built).score == 10


def test_the_handout_names_a_mistake_without_the_solution(course, tmp_path):
    handout = unpacked(course, "handout", tmp_path) / "words"
    assert not (handout / "solution").exists()
    (handout / "student/words/counting.py").write_text(mistaken(course))
    run = grade_local(tmp_path, cwd=handout)
    assert run.score == 2
    assert "keeps-case" in run.output


def test_batch(course, tmp_path):
    sources = {"ada": (course / "solution/words/counting.py").read_text(), "bo": mistaken(course)}
    for name, source in sources.items():
        (tmp_path / "class" / name).mkdir(parents=True)
        (tmp_path / "class" / name / "counting.py").write_text(source)
    run = grade("batch", tmp_path / "class", "-o", tmp_path / "out", "--trust", cwd=course)
    assert run.status == 0, run.output
    with (tmp_path / "out/grades.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["score"]) for row in csv.DictReader(file)] == [10, 4]
    assert "keeps-case" in (tmp_path / "out/report.html").read_text("utf-8")
