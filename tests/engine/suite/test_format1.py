"""A course that Bellmark 0.1.0 recorded opens whole."""

import shutil

import pytest
from support import ROOT, grade, grade_local

from autograder.course.layout import PHASES, load_assignment
from autograder.engine.suite.record import Record


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/format1", tmp_path / "course")


def contents(course):
    records = [Record(load_assignment("stats", course), phase) for phase in PHASES]
    kept = [(r.about("seed"), [case.frozen() for case in r.cases("lists")]) for r in records]
    return {record.format for record in records}, kept


def test_it_is_up_to_date_as_it_is_and_updating_keeps_its_cases_and_seeds(course):
    formats, kept = contents(course)
    assert (formats, kept[1][0], len(kept[1][1])) == ({1}, "123456789012345", 2)
    assert grade("regen", "--check", cwd=course).status == 0
    assert grade("regen", "--update", cwd=course).status == 0
    assert contents(course) == ({2}, kept)


def test_it_grades_and_names_a_mistake_with_no_solution_at_hand(course, tmp_path):
    solution = shutil.move(course / "solution/stats", tmp_path / "sent")
    assert grade_local(tmp_path, solution, "--hidden", "--trust", cwd=course).score == 100
    shutil.copy(solution / "mistakes/assumes_sorted.py", solution / "answers.py")
    assert "assumes-sorted" in grade("local", solution, "--trust", cwd=course).output
