"""Grids, from the facts of a wrong answer to the text that a student reads."""

import subprocess
import sys
import textwrap
from xml.etree import ElementTree

import numpy as np
import pytest
from support import ROOT, SOLUTION, grade_local

from autograder.checks import Wrong, expect_close
from autograder.engine.pictures import figure_of
from autograder.reporting.feedback import as_text, picture_block
from autograder.reporting.grid_text import grid_lines
from autograder.rl.grids import grid_mdp
from autograder.rl.pictures import compare_endings

MDP = grid_mdp(["S.G", "#.X"], 0.9)
U = np.array([0.5, 0.75, 0, -0.25, 0])


def drawn(got, expected=U, mdp=MDP, **arguments):
    with pytest.raises(Wrong) as failure:
        expect_close(got, expected, "U")
    return figure_of({"mdp": mdp, **arguments}, failure.value.facts)


def test_the_answer_stands_beside_the_expected_one():
    figure = drawn([0.5, 0.7, 0, -0.25, 0], policy=np.array([1, 2, 0, 3, 0]))
    assert "\n".join(grid_lines(figure, 80)) == textwrap.dedent("""\
        Yours                    Expected
        +------+------+------+   +------+------+------+
        |0 S > |1   v |2 G   |   |0 S > |1   v |2 G   |
        | 0.50 | 0.70*| 0.00 |   | 0.50 | 0.75 | 0.00 |
        +------+------+------+   +------+------+------+
        |######|3   < |4 X   |   |######|3   < |4 X   |
        |######|-0.25 | 0.00 |   |######|-0.25 | 0.00 |
        +------+------+------+   +------+------+------+""")


@pytest.mark.parametrize("scale", [1, 30, 999, 12345, 1e6, 1e12, 1e300])
def test_a_wrong_number_never_looks_like_the_expected_one(scale):
    expected = np.full(5, float(scale))
    lines = grid_lines(drawn(expected * [1.00011, 1, 1, 1, 1], expected), 200)
    yours, _, _, _, right, *_ = lines[3].strip("|").split("|")
    assert yours.endswith("*")
    assert float(yours[:-1]) != float(right)


def test_grids_are_stacked_when_narrow_and_left_out_when_too_wide():
    lines = grid_lines(drawn(U + 1), 30)
    assert max(map(len, lines)) <= 30
    assert "Expected" in lines
    wide = grid_mdp(["S" + "." * 38 + "G"], 0.9)
    text = as_text([picture_block(drawn(np.ones(40), np.zeros(40), wide))])
    assert "too wide" in text


def test_action_values_are_marked_one_by_one():
    expected = np.arange(20.0).reshape(5, 4)
    text = "\n".join(grid_lines(drawn(np.where(expected == 6, -1, expected), expected), 80))
    assert text.count("*") == 1
    assert "v-1.00*" in text


def test_another_best_action_is_not_marked_and_a_worse_one_is():
    values = np.tile([1.0, 1, 0, 0], (5, 1))
    figure = compare_endings(MDP, (U, [1, 2, 0, 0, 0]), (U, np.zeros(5, int), values))
    assert [cell.wrong for cell in figure.grids[0].cells] == [False, True, False, False, False]
    assert "just as good" in figure.caption


def test_what_does_not_fit_the_grid_is_not_drawn():
    assert drawn(1.0, 2.0) is None
    assert figure_of({"mdp": MDP}, {"unknown": 1}) is None
    assert figure_of({"numbers": [1, 2]}, {}) is None


def test_the_case_shows_what_moving_into_each_cell_pays():
    cliff = grid_mdp(["....", "SCCG"], 0.9, slip=0.2, living=-1, exits={"G": 5}, fall=-40)
    cells = figure_of({"mdp": cliff}, {}).grids[0].cells
    assert [cell.values[0].number for cell in cells] == [-1, -1, -1, -1, -1, -40, -40, 5]


def test_terminal_and_gradescope_draw_a_grid_though_a_smaller_case_fails_first(tmp_path):
    mistake = SOLUTION / "mistakes" / "in_place_sweep.py"
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    run = grade_local(tmp_path, mistake, "-q", "evaluation_sweep", env=ascii_only)
    (row,) = run.rows("evaluation_sweep")
    picture = row["output"].partition(", drawn\n")[2].partition("\n\n")[0]
    assert "Smallest failing case: planning-1 " in row["output"]
    assert picture.split()[:2] == ["Yours", "Expected"]
    assert "*|" in picture
    assert picture in run.output


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_readme_picture_can_be_drawn_again(tmp_path):
    target = tmp_path / "diagnosis.svg"
    subprocess.run([sys.executable, ROOT / "docs" / "draw_diagnosis.py", target], check=True)
    for path in (target, ROOT / "docs" / "diagnosis.svg"):
        words = "".join(ElementTree.parse(path).getroot().itertext()).split()
        assert {"in-place-sweep", "Yours", "Expected"} <= set(words)
