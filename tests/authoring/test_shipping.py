"""`grade build` and `grade handout`."""

import ast
import json
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest
from miniature import write_course
from support import ROOT, SOLUTION, copy_course, edit, grade, grade_local, install, submission

from autograder.authoring import pins
from autograder.authoring.build import build
from autograder.authoring.handout import handout as hand_out
from autograder.authoring.new_course import start_course
from autograder.authoring.regen import regenerate
from autograder.course.layout import load_assignment
from autograder.course.manifest import PYTHONS
from autograder.engine.suite.record import Record
from autograder.errors import CourseError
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
    assert len(content) < 3_000_000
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
    stamp, _, kept = kept.partition("\n")
    assert "Python 3.13" in stamp
    assert {line.split("==")[0] for line in kept.split()} == {"mpmath", "sympy"}
    assert zipfile.ZipFile(course / "out.zip").read("requirements.txt").decode().endswith(kept)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    start_course(folder, "one", False, no_progress)
    return folder


@pytest.fixture
def small(template, tmp_path):
    return load_assignment("one", shutil.copytree(template, tmp_path / "small"))


def on_python(assignment, version):
    return replace(assignment, manifest=replace(assignment.manifest, python=version))


@pytest.mark.parametrize("version", [*PYTHONS, "system"])
def test_each_python_has_its_own_pins(small, version):
    lines = pins.requirements(on_python(small, version)).splitlines()[1:]
    versions = dict(line.split("==") for line in lines)
    is_oldest = version in ("3.10", "system")
    assert {"msgspec", "numpy", "pytest"} <= set(versions)
    assert ("tomli" in versions, versions["ipython"][0] == "8") == (is_oldest, is_oldest)


@pytest.mark.slow
def test_pins_that_were_chosen_for_another_python_are_checked(small):
    (small.folder / "pins.txt").write_text("numpy==1.26.4  # the course's own choice\n")
    assert "numpy==1.26.4\n" in pins.requirements(on_python(small, "system"))
    with pytest.raises(CourseError, match=r"(?s)pins.txt that work on Python 3.13.*Delete"):
        pins.requirements(small)
    assert "the course's own choice" in (small.folder / "pins.txt").read_text()


def test_no_file_is_left_out_in_silence(small, tmp_path):
    for name in ("table.parquet", "test_public.py~"):
        (small.suite("public") / name).write_text("data")
    build(small, tmp_path / "a.zip")
    packed = [name for name in zipfile.ZipFile(tmp_path / "a.zip").namelist() if "/public/" in name]
    assert {name.rpartition(".")[2] for name in packed} == {"py", "jsonl", "parquet"}
    assert hand_out(small, tmp_path / "h.zip") == ["assignments/one/public/table.parquet"]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("README.md", "<!-- BEGIN SOLUTION -->\n42", r"README.md, line 9: `<!-- BEGIN SOL"),
        ("README.md", "**Solution:** 42", "marks something as secret"),
        ("README.md", "=== BEGIN MARK SCHEME ===", "marks something as secret"),
        ("public/test_public.py", "### BEGIN HIDDEN TESTS", r"test_public.py, line 11: "),
        ("public/old.py", "#   return max(values) - min(values)  # ours", "old.py holds code"),
    ],
)
def test_a_secret_among_the_public_files_is_refused(small, tmp_path, file, text, message):
    with (small.folder / file).open("a") as end:
        end.write(text)
    with pytest.raises(CourseError, match=message):
        hand_out(small, tmp_path / "h.zip")
    assert not (tmp_path / "h.zip").exists()


def test_one_function_of_the_solution_among_the_public_files_is_refused(course):
    source = (SOLUTION / "q_learning.py").read_text("utf-8")
    [node] = [n for n in ast.parse(source).body if getattr(n, "name", "") == "q_update"]
    lines = ast.get_source_segment(source, node).splitlines()
    copy = "\n".join(line for line in lines if "SOLUTION" not in line)
    (course / "assignments/mdp/public/oracle.py").write_text(copy, "utf-8")
    with pytest.raises(CourseError, match=r"oracle\.py holds code from the solution"):
        hand_out(load_assignment("mdp", course), course / "h.zip")


def test_the_handout_says_how_to_install_and_states_pythons_version(small, tmp_path):
    (small.folder / "README.md").write_text("# One\n\n## Hidden tests\n\nThere are some.")
    hand_out(on_python(small, "3.10"), tmp_path / "h.zip")
    zipfile.ZipFile(tmp_path / "h.zip").extractall(tmp_path)
    readme = (tmp_path / "one/README.md").read_text()
    assert "runs your code on Python 3.10." in readme
    assert readme.count("pip install .") == 1
    is_newer = sys.version_info[:2] > (3, 10)
    assert (
        "Gradescope runs Python 3.10" in grade("local", cwd=tmp_path / "one").output
    ) == is_newer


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
    folder = tmp_path / "mdp"
    programs = install(folder, tmp_path / "venv")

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
