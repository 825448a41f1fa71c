"""What a new student types by mistake, and whether the handout's text can be believed."""

import re
import runpy

import numpy as np
import pytest
from support import ROOT, SOLUTION, grade, grade_local, submission

from autograder.rl.tables import from_tables

HANDOUT = (ROOT / "assignments" / "mdp" / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("q_update", "`grade local -q q_update`"),
        ("q_learning.py", "`grade local student/mdp/q_learning.py`"),
    ],
)
def test_a_name_that_is_no_path_gets_the_command_that_was_meant(typed, meant):
    run = grade("local", typed)
    assert run.status == 2
    assert meant in run.output


def test_one_file_of_two_is_told_how_to_grade_both():
    words = " ".join(grade("local", "student/mdp/q_learning.py").output.split())
    assert "To grade policy_iteration.py too, give their folder: grade local student/mdp " in words


def test_a_debugging_line_left_in_costs_nothing_and_is_explained(tmp_path):
    line = "from autograder import load_case; case = load_case('rates-1')"
    run = grade("local", submission(tmp_path, q_learning=line), "--trust", "-q", "learning_rate")
    assert run.status == 0
    assert 'Call it under `if __name__ == "__main__":`' in " ".join(run.output.split())


def test_the_name_of_a_set_lists_its_cases():
    run = grade("show", "rates")
    assert (run.status, "rates-2" in run.output, "planning" in run.output) == (0, True, False)


def test_the_handout_states_each_function_s_points(tmp_path):
    run = grade_local(tmp_path)
    stated = dict(re.findall(r"^\| `(\w+)\(.*\| (\d+) \|$", HANDOUT, re.MULTILINE))
    assert stated == {f: f"{sum(row['max_score'] for row in run.rows(f)):g}" for f in run.failing}


def test_the_handout_s_worked_example_is_what_the_reference_gives():
    planning = runpy.run_path(SOLUTION / "policy_iteration.py")
    P, R = [[[1, 0], [0.5, 0.5]], [[0, 1], [0, 1]]], [[[1, 0], [-2, 10]], [[0, 0], [0, 0]]]
    mdp, waits = from_tables(P, R, 0.5, [1]), np.zeros(2, int)
    assert planning["policy_value"](mdp, waits) == pytest.approx([2, 0])
    assert planning["policy_iteration"](mdp, waits)[0] == pytest.approx([16 / 3, 0])
    for count in (1, 2, 3):
        U, _ = planning["policy_iteration"](mdp, waits, 1e-8, count)
        cells = re.search(rf"^\| {count} \|(.*)", HANDOUT, re.MULTILINE)[1].split("|")[:3]
        stated = [float(cell.split()[-1].strip("*")) for cell in cells]
        assert stated == [U[0], *planning["action_values"](mdp, U)[0]]
    learn = runpy.run_path(SOLUTION / "q_learning.py")["learn_from_trace"]
    trace = [(0, 0, 1, 0, False), (0, 1, 10, 1, True), (0, 0, 1, 0, False)]
    for count, step in enumerate(trace, 1):
        Q = learn(trace[:count], 2, 2, 0.5, 1)
        assert re.search(rf"`{re.escape(str(step))}`.*\*\*{Q[step[:2]]:g}\*\*", HANDOUT)


def test_a_failure_shows_only_what_the_function_was_given():
    run = grade("local", SOLUTION / "mistakes" / "unweighted_reward.py", "-q", "policy_value")
    assert "policy = [" in run.output
    assert "U = [" not in run.output
