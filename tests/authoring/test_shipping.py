"""`grade build` and `grade handout`."""

import ast
import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from miniature import write_course
from support import ROOT, SOLUTION, copy_course, edit, grade, grade_local, submission

from autograder.authoring.regen import regenerate
from autograder.course.layout import load_assignment
from autograder.engine.suite.record import Record
from autograder.parallel import no_progress


@pytest.fixture
def course(tmp_path):
    return copy_course(tmp_path / "course")


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    path = tmp_path_factory.mktemp("handout") / "handout.zip"
    assert grade("handout", "-o", path, "--notebook").status == 0
    return path


def test_the_same_course_builds_the_same_small_zip(course, tmp_path):
    assert grade("build", "-o", tmp_path / "here.zip").status == 0
    assert grade("build", "-o", tmp_path / "there.zip", cwd=course / "student").status == 0
    content = (tmp_path / "here.zip").read_bytes()
    assert content == (tmp_path / "there.zip").read_bytes()
    assert len(content) < 2_000_000
    with zipfile.ZipFile(tmp_path / "here.zip") as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 == 0o100755
            assert archive.read(name).startswith(b"#!")
            assert b"\r" not in archive.read(name)
        pins = archive.read("requirements.txt").decode().splitlines()[1:]
    assert all("==" in pin for pin in pins)
    assert any(pin.startswith("numpy==") for pin in pins)


@pytest.mark.parametrize("command", ["build", "handout"])
def test_a_stale_record_is_refused(course, command):
    edit(course / "solution/mdp/q_learning.py", "c / (c + n)\n    # END", "1 / n\n    # END")
    run = grade(command, "-o", "out.zip", cwd=course)
    assert run.status == 2
    assert "recorded.jsonl is stale" in run.output
    assert "grade regen --update" in run.output
    assert not (course / "out.zip").exists()


def test_a_reference_that_loses_points_is_refused(tmp_path):
    """Its answers are right, but it uses a package that a submission may not."""
    check = "@weight(4)\ndef test_it(student):\n    assert student.double(1) == 2"
    assignment = write_course(tmp_path, check)
    edit(assignment.solution / "m.py", "return", "import yaml; return")
    regenerate(assignment, {}, no_progress, certify=False)
    run = grade("build", cwd=tmp_path)
    assert (run.status, "does not get full marks" in run.output) == (2, True), run.output
    assert not list(tmp_path.glob("*.zip"))


def test_stubs_that_earn_points_are_refused(course):
    (course / "assignments/mdp/public/test_free.py").write_text(
        "from gradescope_utils.autograder_utils.decorators import tags, weight\n"
        "@weight(1)\n@tags('q_update')\ndef test_free():\n    pass\n"
    )
    edit(course / "assignments/mdp/assignment.yaml", "public: 40", "public: 41")
    run = grade("build", cwd=course)
    assert (run.status, "stubs should score 0" in run.output) == (2, True)


def test_a_file_that_is_not_ours_is_not_overwritten(tmp_path):
    (tmp_path / "thesis.zip").write_bytes(b"years of work")
    assert grade("handout", "-o", tmp_path / "thesis.zip").status == 2
    assert (tmp_path / "thesis.zip").read_bytes() == b"years of work"


@pytest.mark.slow
def test_a_permitted_package_is_pinned_once(course):
    edit(course / "assignments/mdp/assignment.yaml", "[numpy]", "[numpy, sympy]")
    assert grade("build", "-o", "out.zip", cwd=course).status == 0
    kept = (course / "assignments/mdp/pins.txt").read_text()
    assert {line.split("==")[0] for line in kept.split()} == {"mpmath", "sympy"}
    assert zipfile.ZipFile(course / "out.zip").read("requirements.txt").decode().endswith(kept)


def test_the_handout_holds_only_what_may_go_in(handout):
    allowed = re.compile(
        r"mdp/(README\.md|pyproject\.toml|autograder/.*|student/mdp/\w+\.(py|ipynb)"
        r"|assignments/mdp/(README\.md|assignment\.yaml|public/\w+\.(py|jsonl)))"
    )
    names = zipfile.ZipFile(handout).namelist()
    assert [name for name in names if not allowed.fullmatch(name) or "/_course/" in name] == []


def test_the_handout_holds_no_secret(handout):
    archive = zipfile.ZipFile(handout)
    everything = "\n".join(archive.read(name).decode() for name in archive.namelist())
    hidden = Record(load_assignment("mdp", ROOT), "hidden")
    assert len(hidden.about("seed")) > 30
    assert hidden.about("seed") not in everything
    assert hidden.about("recipes") not in everything
    assert "test_replay" not in everything
    for case in hidden.cases("planning"):
        assert json.dumps(case.frozen()["arguments"], separators=(",", ":")) not in everything
    statements = {
        ast.unparse(node)
        for path in SOLUTION.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Return | ast.Assign | ast.AugAssign)
    }
    telling = {text for text in statements if len(text) > 45 and re.search("gamma|alpha|eps", text)}
    assert len(telling) > 30
    assert [text for text in telling if text in everything] == []


def test_a_copy_of_the_solution_among_the_public_files_is_refused(course):
    shutil.copy(SOLUTION / "q_learning.py", course / "assignments/mdp/public/scratch.py")
    run = grade("handout", cwd=course)
    assert (run.status, "scratch.py holds code from the solution" in run.output) == (2, True)


@pytest.mark.slow
def test_the_handout_installs_in_a_clean_venv_and_grades_alike(handout, tmp_path):
    zipfile.ZipFile(handout).extractall(tmp_path)
    folder, programs = tmp_path / "mdp", tmp_path / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([programs / "pip", "install", "-q", "--no-compile", "."], cwd=folder, check=True)

    def local(*options):
        command = [programs / "grade", "local", *options]
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")

    assert "Begin: write evaluation_sweep" in local().stdout
    assert "only the course staff" in local("--hidden").stderr
    odd_gamma = """
    _right = learn_from_trace
    def learn_from_trace(trace, n_states, n_actions, gamma, c):
        return _right(trace, n_states, n_actions, 0.8765, c)
    """
    code = submission(folder / "student" / "mdp", q_learning=odd_gamma)
    assert local("--json", "results.json").returncode == 1
    theirs = json.loads((folder / "results.json").read_text())
    ours = grade_local(tmp_path, code).results
    assert theirs["score"] == ours["score"] == 37
    assert [t["extra_data"] for t in theirs["tests"]] == [t["extra_data"] for t in ours["tests"]]
    assert ["fixed-gamma"] in [test["extra_data"]["mistakes"] for test in theirs["tests"]]
