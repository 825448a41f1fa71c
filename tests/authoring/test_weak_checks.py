"""What `grade verify` says of checks that cannot fail, and of what an edit left behind."""

import pytest
from miniature import write_course
from small_class import write_files
from support import ROOT, edit, grade

from autograder.authoring.loose_ends import loose_ends
from autograder.course.layout import assignment_names, load_assignment

SUITE = """
from unittest import mock
@weight(1)
def test_copy(student):
    mine = [1]
    assert student.double(mine) == [1, 1]
    assert mine == [1], "You changed the input"
@weight(1)
def test_patch(student):
    with mock.patch("numpy.linalg.solve"):
        assert student.double(2) == 4
@weight(1)
@leaderboard("Speed")
def test_board(student, set_leaderboard_value):
    assert student.double(2) == 4
@weight(0)
def test_empty(student):
    student.double(2)
@weight(1)
def test_sound(student):
    mine, answers = [1], []
    seen = student.double.observe(mine)
    assert seen.arguments[0] == mine
    answers.append(student.double(mine))
    assert answers == [mine * 2]
@weight(0)
def test_lent(student):
    class Counted:
        calls = 0
        def __rmul__(self, _): self.calls += 1
    student.double(counted := Counted())
    student.double(counted)
    assert counted.calls == 2
@weight(1)
def test_refuses(student):
    pytest.raises(TypeError, student.double, None)
"""


def test_verify_names_each_check_that_cannot_fail(tmp_path):
    write_course(tmp_path, SUITE)
    lenient = '"""Oops."""\nCHANGES = [("double", "2 * x", "2 * (x or 0)")]'
    write_files(tmp_path, {"solution/a/mistakes/takes_none.py": lenient})
    edit(tmp_path / "assignments/a/assignment.yaml", "public: 4", "public: 5")
    grade("regen", "--update", cwd=tmp_path)
    run = grade("verify", cwd=tmp_path)
    said = " ".join(run.output.split())
    assert (run.status, said.count("public/test_a.py::")) == (1, 5), run.output
    for words in [
        "test_copy has an assertion on line 7 that no submission can fail",
        "test_patch has a patch on line 10",
        "test_board never sets the leaderboard's column 'Speed'",
        "test_empty is failed by no wrong answer",
        'put @catches("takes-none") above',
    ]:
        assert words in said


@pytest.mark.parametrize("name", assignment_names(ROOT))
def test_a_shipped_assignment_has_no_loose_end(name):
    assert list(loose_ends(load_assignment(name, ROOT))) == []


def test_a_dropped_function_is_not_left_in_silence(tmp_path):
    assignment = write_course(tmp_path, "")
    solution = assignment.solution / "m.py"
    solution.write_text(solution.read_text() + solution.read_text().replace("double", "triple"))
    rows = "".join(f"| `{name}(x)` | 2 |\n" for name in ("double", "halve"))
    (assignment.folder / "README.md").write_text(f"It is worth 6 points, with triple.\n\n{rows}")
    stub, listed, total = loose_ends(assignment)
    assert "stub for triple" in stub and "README.md" in stub
    assert "lists halve" in listed and "6 points" in total
