"""`grade show` and `load_case`."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT, copy_course, grade, grade_local

from autograder import load_case
from autograder.course.layout import assignment_names, load_assignment
from autograder.engine.suite.case import Case
from autograder.engine.suite.case_lookup import case_sets
from autograder.errors import UsageError
from autograder.reporting.cases import case_lines

SETS = case_sets(load_assignment("mdp", ROOT), "public")
GRID = next(case for case in SETS["planning"] if case.kind == "grid")


@pytest.fixture(autouse=True)
def in_the_course(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_list_has_every_public_case_and_no_hidden_one():
    run = grade("show")
    assert run.status == 0
    assert {case.name for cases in SETS.values() for case in cases} <= set(run.output.split())
    assert "hidden" not in run.output


def test_a_grid_is_drawn_with_every_transition_in_ascii():
    run = grade("show", GRID.name, env={"PYTHONIOENCODING": "ascii"})
    mdp = GRID.arguments["mdp"]
    assert run.status == 0
    assert "?" not in run.output
    assert "Reward for moving in" in run.output
    assert run.output.count(" a=") == mdp.n_actions * (~mdp.terminal).sum()
    assert f"load_case('{GRID.name}')" in run.output


@pytest.mark.parametrize("name", assignment_names(ROOT))
def test_every_case_can_be_shown(name):
    for cases in case_sets(load_assignment(name, ROOT), "public").values():
        for case in cases:
            text = "\n".join(line.text for line in case_lines(case, "", 80))
            assert all(f"{argument} = " in text for argument in case.arguments)


def test_long_arguments_are_shown_whole():
    case = Case("long-1", "", {"row": np.arange(2000), "words": ["w"] * 50, "text": "x" * 70})
    text = " ".join(line.text for line in case_lines(case, " -a other", 80))
    assert "..." not in text
    assert (text.count("'w'"), "1999" in text, "x" * 70 in text) == (50, True, True)
    assert "load_case('long-1', 'other')" in text


def test_a_misspelt_name_gets_a_suggestion():
    run = grade("show", "planing-2")
    assert run.status == 2
    assert "Did you mean planning-2?" in run.output


@pytest.mark.parametrize("name", ["Far_Sighted_1", " far sighted 1 ", "FAR-SIGHTED-1"])
def test_a_name_may_be_typed_loosely(name):
    assert load_case(name).mdp.gamma == 0.993


def test_each_load_is_a_fresh_writable_copy():
    load_case(GRID.name).U[:] = 99
    assert np.array_equal(load_case(GRID.name).U, GRID.arguments["U"])


def test_a_hidden_case_loads_only_for_staff(tmp_path, monkeypatch):
    assert load_case("hidden-planning-1").mdp.n_states == 2
    shutil.rmtree(copy_course(tmp_path) / "assignments" / "mdp" / "hidden")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="only the course staff"):
        load_case("hidden-planning-1")


def test_the_printed_lines_repeat_each_failure_from_any_folder(tmp_path):
    course = copy_course(tmp_path / "course")
    script = course / "student" / "mdp" / "q_learning.py"
    functions = load_assignment("mdp", ROOT).manifest.files[script.name]
    code = "".join(f"def {f}(*a): print('{f}', len(a)); return 'no'\n" for f in functions)
    script.write_text(f"import numpy as np\n{code}")
    run = grade_local(tmp_path, cwd=course)
    outputs = [run.rows(function)[0]["output"] for function in functions]
    lines = [text.split("Debug it in Python\n")[1].split("\n\n")[0] for text in outputs]
    script.write_text(script.read_text() + "if True:\n" + "\n".join(lines))
    printed = subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True)
    calls = dict.fromkeys(line for line in printed.splitlines() if line.split()[0] in functions)
    for output, line in zip(outputs, calls, strict=True):
        assert f"It printed\n  {line}" in output


def test_importing_the_package_imports_nothing():
    code = "import sys; old = set(sys.modules); import autograder; print(*set(sys.modules) - old)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "autograder\n"
