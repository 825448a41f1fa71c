"""The control assignment is sound, its handout is true, and its puzzles are judged fairly."""

import ast
import functools
import itertools
import random
import re
import runpy
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support import ROOT, grade, grade_local

from autograder.checks import Dice, Wrong
from autograder.course.layout import load_assignment
from autograder.engine.calls.context import Context
from autograder.engine.calls.proxies import REFERENCE
from autograder.engine.suite.record import Record
from autograder.engine.suite.reference import Reference
from autograder.engine.suite.solution import Solutions
from autograder.rl.generators import random_mdp
from autograder.rl.grids import draw_route, grid_mdp
from autograder.rl.mdp import MDP
from autograder.rl.scripts import moves_along

CONTROL = load_assignment("control", ROOT)
HANDOUT = (CONTROL.folder / "README.md").read_text("utf-8")
STYLES = sorted((Path(__file__).parent / "control_styles").glob("*.py"))
solution = Solutions(CONTROL).right
puzzles = SimpleNamespace(**runpy.run_path(CONTROL.suite("public") / "test_puzzles.py"))


def submit(folder, code, *options):
    """Grades one file that holds every function."""
    (folder / "mine.py").write_text(code, "utf-8")
    for file in CONTROL.manifest.files:
        (folder / file).write_text("from mine import *\n")
    return grade_local(folder, folder, "-a", "control", "--hidden", *options)


@pytest.mark.slow
def test_it_verifies():
    run = grade("verify", "-a", "control")
    assert run.status == 0, run.output


@pytest.mark.parametrize("style", STYLES, ids=lambda path: path.stem)
def test_whole_solutions_in_other_styles_score_100(tmp_path, style):
    run = submit(tmp_path, style.read_text("utf-8"))
    assert run.score == 100, run.output


def test_the_puzzles_need_none_of_the_other_functions(tmp_path):
    run = submit(tmp_path, (CONTROL.solution / "puzzles.py").read_text("utf-8"))
    assert run.score == 19
    assert run.failing.isdisjoint(CONTROL.manifest.files["puzzles.py"])


def test_hostile_puzzle_answers_are_wrong_and_never_a_fault(tmp_path):
    code = """
import numpy as np
def near_by_the_edge(): return 1, 0, 0
def near_the_long_way(): return 0.4, float("nan"), -1
def far_by_the_edge(): return 0.9, 0, 10**400
def far_the_long_way(): return np.zeros((1000, 1000))
def never_leaves(): return "0.9", "0", "2"
def counterexample():
    P = np.full((500, 2, 500), 1 / 500)
    return dict(P=P, R=P, gamma=0.99, policies=[[0] * 500] * 2, utilities=[], value=[])
"""
    run = submit(tmp_path, code)
    rows = [row for f in CONTROL.manifest.files["puzzles.py"] for row in run.rows(f)]
    assert (run.status, run.score) == (1, 0)
    assert [row["extra_data"]["outcome"] for row in rows] == ["wrong"] * 12


# The reference and the handout


def test_value_iteration_agrees_with_policy_iteration():
    other = Solutions(load_assignment("mdp", ROOT)).right
    for seed in range(10):
        mdp = random_mdp(Dice(str(seed)), 0.9, 6, 3, terminals=seed % 2)
        U, policy = solution.value_iteration(mdp)
        assert pytest.approx(other.policy_iteration(mdp)[0], abs=1e-6) == U
        assert pytest.approx(other.policy_value(mdp, policy), abs=1e-6) == U


def test_the_handouts_worked_examples():
    P, R = np.zeros((2, 2, 2, 2))
    P[0, 0, 0] = P[0, 1, 1] = P[1, :, 1] = 1
    R[0, 0, 0], R[0, 1, 1] = 3, 5
    mdp = MDP(P, R, 0.5, np.array([False, True]))
    assert [part[0] for part in solution.value_iteration(mdp, 1e-8, 1)] == [5, 0]
    assert solution.value_iteration(mdp, 0.3)[0][0] == 5.75

    trace = [(0, 0, 1, 0, False), (0, 0, 2, 0, False), (0, 0, 9, 1, True)]
    P, R = solution.estimate_model(trace, 2, 1)
    assert (P[:, 0].tolist(), R[:, 0].tolist()) == ([[2 / 3, 1 / 3], [0, 1]], [[1.5, 9], [0, 0]])

    Q = np.array([[0.0, 0, 0], [2, 8, -4]])
    assert solution.sarsa_update(Q, 0, 0, 0, 1, 0, False, 1, 1) == 2
    assert solution.expected_sarsa_update(Q, 0, 0, 0, 1, False, 1, 1, 0.3) == pytest.approx(6.2)

    w = solution.linear_update(np.array([1, 2]), np.array([[[3, -1]]]), 0, 0, 5, 0, True, 0.1, 0.9)
    assert w == pytest.approx([2.2, 1.6])


def test_the_cliff_experiment_shows_the_textbooks_result():
    command = [sys.executable, CONTROL.solution / "cliff.py"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.findall(r"(.+): (\S+) when greedy, (\S+) with", output)
    returns = {name: (float(greedy), float(exploring)) for name, greedy, exploring in found}
    greedy, exploring = returns.pop("Q-learning")
    assert greedy == -13  # the shortest route
    assert list(returns) == ["SARSA", "Expected SARSA"]
    assert all(
        -20 < theirs[0] < greedy and theirs[1] > exploring + 10 for theirs in returns.values()
    )


def test_a_path_with_a_slip_in_it_is_refused():
    with pytest.raises(ValueError, match="'Y' where a state belongs"):
        moves_along(Dice(""), "0 1 Y", (1, 2))


# The grid puzzles


@functools.cache
def recorded_endings():
    """As a handout finds them, with no solution at hand."""
    settings = itertools.product(*puzzles.TENTHS.values())
    with Context(None, Reference(Record(CONTROL, "public"), None)):
        return {tenths: puzzles.looked_up(REFERENCE, tenths) for tenths in settings}


def test_each_grid_puzzle_has_hundreds_of_answers_and_the_handout_shows_none():
    endings = list(recorded_endings().values())
    wanted = ["N edge", "N long", "F edge", "F long", "never"]
    assert min(map(endings.count, wanted)) >= 200
    shown = re.search(r"gamma=(\S+), slip=(\S+), living=(\S+),", HANDOUT).groups()
    assert recorded_endings()[puzzles.as_tenths([*map(float, shown)])] not in wanted


def test_the_record_agrees_with_solving_and_with_the_route_that_a_student_would_see():
    for tenths, ending in random.Random(0).sample(list(recorded_endings().items()), 120):
        gamma, slip, living = (n / 10 for n in tenths)
        assert solution.routes(puzzles.GRID, gamma, slip, [living]) == [ending]
        mdp = grid_mdp(gamma=gamma, slip=slip, living=living, **puzzles.GRID)
        rows = draw_route(mdp, solution.value_iteration(mdp, 1e-12)[1]).replace(" ", "").split()
        exits = {
            "N": "v" in rows[1][3] or "^" in rows[3][3] or ">" in rows[2][2],
            "F": "v" in rows[1][5] or "^" in rows[3][5],
        }
        if ending[0] in exits:
            assert exits[ending[0]], rows
            assert (rows[0] != "......") == ending.endswith("long"), rows
        elif ending == "never":
            assert not any(exits.values()), rows


def test_no_ending_hangs_on_rounding(monkeypatch):
    """The hidden check solves on another machine than the one that made the record."""
    oracles = Solutions(CONTROL).right
    names = oracles.routes.func.__globals__
    options = [list(allowed) for allowed in puzzles.TENTHS.values()]
    tables = []
    for threshold in (names["TIE"] - 1e-12, names["TIE"] + 1e-12):
        monkeypatch.setitem(names, "TIE", threshold)
        tables.append(oracles.sealed_routes(puzzles.GRID, options, list(puzzles.ENDINGS)))
    assert np.array_equal(*tables)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((0.95, 0, 0), "gamma is 0.95, but must be a multiple of 0.1 from 0.1 to 0.9"),
        ((0.9, -0.1, 0), "slip is -0.1"),
        ((0.9, 0, 1e308), "living is 1e+308"),
        ((0.9, 0), "shape (3,)"),
        (None, "`return` missing"),
    ],
)
def test_a_setting_that_is_not_allowed_is_explained(answer, words):
    with pytest.raises(Wrong, match=re.escape(words)):
        puzzles.as_tenths(answer)


# The counter-example


def public_verdict(answer):
    try:
        puzzles.test_counterexample(SimpleNamespace(counterexample=lambda: answer))
    except Wrong as wrong:
        return str(wrong)
    return "passed"


def worked_exactly(chance):
    """A small MDP that is full of ties, with its working, and the gain over its last policy."""
    S, A, gamma = chance.randint(2, 4), chance.randint(2, 3), Fraction(chance.choice([5, 8, 9]), 10)
    P, R = np.zeros((2, S, A, S), object)
    for s, a in np.ndindex(S, A):
        for t in chance.choices(range(S), k=(outcomes := chance.choice([1, 1, 2, 3]))):
            P[s, a, t] += Fraction(1, outcomes)
        R[s, a] = chance.randint(-2, 3)
    policies, utilities = [[chance.randrange(A) for _ in range(S)]], [np.zeros(S, object)]
    while len(policies) < 2 or policies[-1] != policies[-2]:
        if len(policies) > 12:  # some policies flip for ever
            return worked_exactly(chance)
        utilities.append((P * (R + gamma * utilities[-1])).sum(2)[range(S), policies[-1]])
        values = (P * (R + gamma * utilities[-1])).sum(2)
        best = [np.flatnonzero(row == max(row)).tolist() for row in values]
        pairs = zip(policies[-1], best, strict=True)
        policies.append([a if a in options else chance.choice(options) for a, options in pairs])
    P, R, gamma, followed = P.astype(float), R.astype(float), float(gamma), (range(S), policies[-1])
    value = np.linalg.solve(np.eye(S) - gamma * P[followed], (P * R).sum(2)[followed])
    gain = ((P * (R + gamma * value)).sum(2) - value[:, None]).max() / max(1, *abs(value))
    five_digits = np.vectorize(lambda number: float(f"{float(number):.5g}"))
    parts = P, R, gamma, policies, five_digits(utilities[1:]), five_digits(value)
    return dict(zip(puzzles.PARTS, parts, strict=True)), gain


def test_checking_the_working_and_running_it_both_agree_with_exact_arithmetic():
    chance, passed = random.Random(0), 0
    for _ in range(400):
        answer, gain = worked_exactly(chance)
        policies, U, _ = solution.hasty_run(*puzzles.as_example(answer), 50)
        assert np.array_equal(policies, answer["policies"])
        assert pytest.approx(answer["value"], rel=1e-4, abs=1e-9) == U
        assert (public_verdict(answer) == "passed") == (gain >= 1e-3), answer
        passed += gain >= 1e-3
    assert 20 < passed < 380


@pytest.mark.parametrize(
    ("later", "gamma", "value", "words"),
    [
        (1.1112, 0.9, [10, 11.112], "very nearly so"),  # the gain is less than the rounding
        (1.0, 0.99, [100, 101.9], "very nearly so"),  # "value" nearly fits, and is far off
        (2.1112, 0.9, [10, 21.112], "action 1 is better"),  # by 8e-5
    ],
)
def test_rounding_lets_nothing_pass_in_public_that_running_it_would_fail(
    later, gamma, value, words
):
    R = [[[1, 0], [0, 0]], [[0, later], [0, later]]]
    change = {"R": R, "gamma": gamma, "utilities": [[1, later]], "value": value}
    assert words in public_verdict(solution.counterexample() | change)
    assert solution.routes.func.__globals__["TIE"] == puzzles.TIE


def test_the_stubs_example_is_well_worked_and_no_answer():
    example = re.search(r"\{.*\}", solution.counterexample.__doc__, re.DOTALL)[0]
    assert "which is optimal" in public_verdict(ast.literal_eval(example))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"gamma": 1}, "at most 0.99"),
        ({"gamma": 0}, "above 0"),
        ({"gamma": float("nan")}, "not a finite number"),
        ({"P": []}, "shape (S, A, S)"),
        ({"P": [[[1, 0], [0, 1]], [[0, 1]]]}, "P should be numbers"),
        ({"P": [[[2, -1], [0, 1]], [[0, 1], [0, 1]]]}, "P[0][0] is [2.0, -1.0]"),
        ({"P": [[[1, 0], [0, 1]], [[0, 1], [0, 0]]]}, "P[1][1] is [0.0, 0.0]"),
        ({"R": np.full((2, 2, 2), 1e308)}, "from -1000 to 1000"),
        ({"R": [[1, 0], [2, 2]]}, "shape (2, 2, 2)"),
        ({"policies": [0, 0]}, "from 2 to 51 policies"),
        ({"policies": [[0, 0]] * 10**4}, "from 2 to 51 policies"),
        ({"policies": [[0, -1]] * 2}, "not one of the actions 0 to 1"),
        ({"policies": [[0, 0], [0, 1]]}, "only ties with action 0"),
        ({"policies": [[0, 0]] * 3, "utilities": [[1, 2], [1.9, 3.8]]}, "so it stops there"),
        ({"utilities": [[0, 0], [1, 2]]}, "one row an iteration"),
        ({"utilities": [[1, 1]]}, "U_1[1] = 1, but a sweep of Π_0 gives 1 * (2 + 0.9 * 0)"),
        ({"utilities": [[1e308, -1e308]]}, "U_1[0] = 1e+308"),
        ({"value": [10, 50]}, "value[1] = 50"),
        ({"value": [1e308, -1e308]}, "value[0] = 1e+308"),
    ],
)
def test_a_faulty_counterexample_is_explained(change, words):
    assert words in public_verdict(solution.counterexample() | change)
