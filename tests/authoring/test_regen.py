"""`grade regen` and `grade verify`, mostly with one mistake and no domain, for speed."""

import shutil
import signal
import subprocess
import sys

import pytest
import yaml
from support import copy_course, edit, grade

from autograder.authoring.draw_cases import draw
from autograder.course.layout import load_assignment
from autograder.errors import CourseError
from autograder.sandbox.edits import mutants_of

pytestmark = pytest.mark.slow
HIDDEN, PUBLIC = (f"assignments/mdp/{phase}/recorded.jsonl" for phase in ("hidden", "public"))


def contents(folder):
    files = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files if path.is_file()}


def changed(before, folder):
    after = contents(folder)
    return {name for name in before | after if before.get(name) != after.get(name)}


@pytest.fixture(scope="module")
def small_course(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("small"))
    shutil.rmtree(course / "solution/mdp/alternatives")
    for path in (course / "solution/mdp/mistakes").glob("*.py"):
        if path.stem != "count_lags":
            path.unlink()
    drop_domains(load_assignment("mdp", course))
    assert grade("regen", "--update", cwd=course).status == 0
    return course


def drop_domains(assignment):
    """test_domains.py tests the search, on a far smaller course. Two cases a set will do here."""
    path, manifest = assignment.folder / "assignment.yaml", assignment.manifest
    listed = {
        name: [entry for entry in found if "domain" not in entry][:2]
        or manifest.cases["planning"][:1]
        for name, found in manifest.cases.items()
    }
    sets = {"cases": listed, "hidden_cases": {"worlds": manifest.hidden_cases["worlds"][:1]}}
    head = path.read_text("utf-8").partition("\ncases:")[0]
    path.write_text(f"{head}\n{yaml.safe_dump(sets, sort_keys=False)}", "utf-8")


@pytest.fixture
def course(small_course, tmp_path):
    return shutil.copytree(small_course, tmp_path / "course")


def test_a_seed_redraws_only_the_hidden_cases_and_always_alike(course, small_course, tmp_path):
    before = contents(course)
    run = grade("regen", "--seed", 7, cwd=course)
    assert changed(before, course) == {HIDDEN}
    assert "Rebuild the autograder zip" in run.output
    twin = shutil.copytree(small_course, tmp_path / "twin")
    grade("regen", "--seed", 7, cwd=twin)
    assert (twin / HIDDEN).read_bytes() == (course / HIDDEN).read_bytes()


def test_the_public_cases_are_redrawn_on_request(course):
    before = contents(course)
    assert "Rebuild both zips" in grade("regen", "--public", cwd=course).output
    assert changed(before, course) == {HIDDEN, PUBLIC}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_regen_changes_nothing(course, stop):
    before = contents(course)
    command = [sys.executable, "-m", "autograder", "regen", "--public"]
    with subprocess.Popen(
        command,
        cwd=course,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background of a shell ignores Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert any("Certifying" in line for line in process.stderr)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert changed(before, course) == set()


def test_a_mistake_that_no_case_catches_fails_verify_and_stops_a_regen(course):
    (course / "solution/mdp/mistakes/rounds.py").write_text(
        '"""It rounds."""\ndef learning_rate(n, c):\n    return round(c / (c + n), 9)\n'
    )
    before = contents(course)
    run = grade("regen", cwd=course)
    assert (run.status, changed(before, course)) == (1, set())
    assert "rounds loses no public points" in run.output


def test_verify_fails_an_alternative_that_is_wrong(course):
    (course / "solution/mdp/alternatives").mkdir()
    (course / "solution/mdp/alternatives/bad.py").write_text(
        "def learning_rate(n, c): return 1 / n"
    )
    run = grade("verify", cwd=course)
    assert (run.status, "bad fails public/test_learning.py::test_rate" in run.output) == (1, True)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("assignments/mdp/assignment.yaml", "states: 3", "states: 4"),
        ("solution/mdp/q_learning.py", "c / (c + n)\n    # END", "1 / n\n    # END"),
        ("student/mdp/q_learning.py", "Learning:", "Old:"),
        ("assignments/mdp/public/test_planning.py", "TOL = 1e-8", "TOL = 1e-9"),
    ],
)
def test_check_notices(course, file, old, new):
    edit(course / file, old, new)
    before = contents(course)
    assert grade("regen", "--check", cwd=course).status == 1
    assert changed(before, course) == set()


def test_grading_with_a_stale_record_names_the_file_and_the_remedy(course):
    edit(course / "solution/mdp/q_learning.py", "c / (c + n)\n    # END", "1 / n\n    # END")
    run = grade("local", "solution", cwd=course)
    assert run.status == 2
    assert "recorded.jsonl is stale" in run.output
    assert "grade regen --update" in run.output


def test_stubs_are_refreshed_but_work_in_them_is_kept(course):
    for module in ("policy_iteration", "q_learning"):
        edit(course / f"solution/mdp/{module}.py", '"""', '"""New. ')
    edit(course / "student/mdp/q_learning.py", "raise NotImplementedError", "return 'my work'")
    assert "Left student/mdp/q_learning.py alone" in grade("regen", "--update", cwd=course).output
    assert "New." in (course / "student/mdp/policy_iteration.py").read_text("utf-8")
    assert "my work" in (course / "student/mdp/q_learning.py").read_text("utf-8")


OWN_CASES = """
format: 1
cases:
  planning:
    - name: my-grid
      family: grid
      gamma: 8e-1
      layout: |
        . . . G
        . # . x
        S . . .
    - {name: my-tables, family: tables, gamma: 0.5, terminal: [1],
       P: [[[0.5, 0.5], [1, 0]], [[0, 1], [0, 1]]], R: [[[1, 2], [3, 0]], [[0, 0], [0, 0]]]}
    - {name: my-lake, family: gymnasium, id: FrozenLake-v1, gamma: 0.8}
"""


def test_own_cases_are_added(course):
    (course / "assignments/mdp/hidden/own_cases.yaml").write_text(
        OWN_CASES, "utf-8-sig", newline="\r\n"
    )
    run = grade("regen", "--update", cwd=course)
    assert (run.status, "3 of" in run.output) == (0, True)
    assert all(
        name in (course / HIDDEN).read_text() for name in ("my-grid", "my-tables", "my-lake")
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0.5, 0.5]", "[0.5, 0.4]", r"planning\[1\]` \(my-tables\): P\[0\]\[0\] sums to 0.9"),
        ("[0.5, 0.5]", "[1.5, -0.5]", r"P\[0\]\[0\]\[1\] is -0.5"),
        ("[1, 2]", "[1, two]", r"R\[0\]\[0\]\[1\] is 'two'"),
        ("[1, 2]", "[1]", r"R\[0\]\[0\] must be a list of 2"),
        ("terminal: [1]", "terminal: [0]", "state 0 is terminal"),
        (". # . x", ". # x", "row 2 has 3 cells"),
        (". # . x", ". # ? x", r"row 2 has '\?'"),
        ("gamma: 8e-1", "gamma: 1", "gamma is 1"),
        ("gamma: 8e-1", "gamma: 0.8\n      slipp: 0.1", "slipp"),
        ("FrozenLake-v1", "CartPole-v1", "no table of transitions"),
        ("my-lake", "my-grid", "another case is named my-grid"),
    ],
)
def test_an_error_in_an_own_case_names_the_entry(course, old, new, message):
    (course / "assignments/mdp/hidden/own_cases.yaml").write_text(OWN_CASES.replace(old, new))
    with pytest.raises(CourseError, match=rf"own_cases.yaml.*{message}"):
        draw(load_assignment("mdp", course), "hidden", "0")


def test_each_kind_of_mutation_is_made():
    source = 'def f(x, i, j):\n    """γ."""\n    y = x[i, j] + 1\n    return y < 2\n'
    mutants = list(mutants_of("m", source))
    assert {mutant.after.strip() for mutant in mutants} >= {
        "y = (x[i, j] - 1)", "y = x[i, j] + 2", "y = x[j, i] + 1", "return y <= 2", "pass",
    }  # fmt: skip
    assert all(
        mutant.source != source and compile(mutant.source, "m", "exec") for mutant in mutants
    )
