"""What a student is shown how to do, done as it is written."""

import copy
import re
import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from support import ROOT

from autograder.course.layout import load_assignment
from autograder.engine.suite.solution import Solutions
from autograder.play import grid_mdp, show, world
from autograder.rl import MDP
from autograder.rl.pictures import legend

solution = Solutions(load_assignment("mdp", ROOT)).right
GRID = grid_mdp("S.G\n#.X", 0.9)


def random_ties(Q, s, epsilon, rng):
    best = np.flatnonzero(Q[s] == Q[s].max())
    return int(rng.integers(4) if rng.random() < epsilon else best[rng.integers(len(best))])


def example_in(page):
    text = (ROOT / page).read_text("utf-8")
    return [code for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL) if "show(" in code]


def test_the_handouts_examples_show_what_it_says(monkeypatch):
    drawn = []
    monkeypatch.setattr("autograder.play.show", lambda *arguments: drawn.append(arguments))
    for name in ("policy_iteration", "q_learning"):
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(**{name: getattr(solution, name)}))
    grid, lake = example_in("assignments/mdp/README.md")
    assert lake == example_in("docs/playing.md")[1]
    exec(grid + lake, names := {})
    planned, learned, stuck, wandering, optimal = drawn

    def worth(mdp, Q, policy=None):
        return solution.policy_value(mdp, Q.argmax(axis=1) if policy is None else policy)

    assert worth(*learned)[7] > 0.8 * planned[1][7]
    assert worth(*stuck)[0] < 0.02 < 0.4 * optimal[1][0] < worth(*wandering)[0]
    with solution.swapping("q_learning", epsilon_greedy=random_ties):
        Q = solution.q_learning(names["env"], 20_000, 0.95, 0.1, 20, np.random.default_rng(0))
    assert worth(optimal[0], np.fliplr(Q))[0] > 0.7 * optimal[1][0]


def test_a_table_is_drawn_as_its_best_values_and_actions(capsys):
    Q = solution.q_learning(world(GRID), 500, 0.9, 0.3, 5, np.random.default_rng(0))
    show(GRID, dict(enumerate(Q)))
    show(GRID, Q.max(axis=1).tolist(), Q.argmax(axis=1))
    table, pair = capsys.readouterr().out.removeprefix("Best Q and policy").split("U and policy")
    assert table == pair
    assert "|0 S > |" in table


def test_a_notebook_gets_a_heat_map(monkeypatch):
    pages = []
    monkeypatch.setattr("builtins.get_ipython", lambda: SimpleNamespace(kernel=1), raising=False)
    monkeypatch.setattr("builtins.display", lambda page, raw: pages.append(page), raising=False)
    show(GRID)
    assert pages[0]["text/html"].count('class="bm-cell') == 5


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((GRID, [1, 2]), r"U should be an array of shape \(5,\)"),
        ((GRID, None, [0, 1, 2, 3, 4]), "not one of the actions"),
        ((MDP(GRID.P, GRID.R, 0.9, GRID.terminal),), "Make one with grid_mdp"),
    ],
)
def test_what_cannot_be_drawn_is_explained(arguments, words):
    with pytest.raises(ValueError, match=words):
        show(*arguments)


def test_the_legend_says_which_exit_is_the_goal():
    assert "G is the goal: it pays 1 and ends the episode. X pays -1 and" in legend(GRID)
    assert "X is the goal" in legend(grid_mdp("GSX", 0.9, exits={"G": 1, "X": 5}))
    assert "goal" not in legend(grid_mdp("GSX", 0.9, exits={"G": 1, "X": 1}))


@pytest.mark.parametrize("choose", [solution.epsilon_greedy, random_ties])
@pytest.mark.parametrize("explores", [True, False])
def test_the_pages_curve_climbs_only_for_a_learner_that_explores(choose, explores, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    figures = runpy.run_module("assignments.mdp.public.figures")

    def watch(env, steps, gamma, epsilon, c, rng):
        with solution.swapping("q_learning", epsilon_greedy=choose):
            Q = solution.q_learning(env, steps, gamma, epsilon * explores, c, copy.deepcopy(rng))
        return Q, [env.grader_log]

    student = SimpleNamespace(q_learning=SimpleNamespace(watch=watch))
    curve = figures["learning"](student, None, None)[1][0].series[0].values
    assert curve[10] < 0.3
    assert curve[-1] > 0.5 if explores else max(curve) < 0.3
