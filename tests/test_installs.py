"""Bellmark as staff install it: into a clean environment, far from the checkout."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from support import ROOT, UV, install

pytestmark = pytest.mark.slow
SHIPPED = ("autograder", "assignments", "solution", "student", "pyproject.toml", "README.md")


def run(*command, cwd=None, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=900)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def wheel_of(source, folder):
    run(*UV, "build", "--wheel", "--out-dir", folder, source)
    [wheel] = folder.glob("*.whl")
    return wheel


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return wheel_of(ROOT, tmp_path_factory.mktemp("wheel"))


def test_the_wheel_holds_one_package_and_no_hidden_cases(wheel):
    names = contents(wheel)
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"autograder"}
    assert not [name for name in names if name.endswith("hidden/recorded.jsonl")]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_an_install_from_git_gets_the_same_files(wheel, tmp_path):
    """From a repository of the files as they stand, committed or not."""
    git = ("git", f"--git-dir={tmp_path / 'ours/.git'}", f"--work-tree={ROOT}")
    run("git", "init", tmp_path / "ours")
    run(*git, "add", *SHIPPED, cwd=ROOT)
    run(*git, "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "t", cwd=ROOT)
    run("git", "clone", tmp_path / "ours", tmp_path / "clone")
    assert contents(wheel_of(tmp_path / "clone", tmp_path)) == contents(wheel)


def test_a_clean_install_starts_a_course_that_works(wheel, tmp_path):
    venv, course = tmp_path / "venv", tmp_path / "my-course"
    grade = install(wheel, venv) / "grade"
    run(grade, "init", "my-course", "--quick", cwd=tmp_path)
    assert "Score: 100/100" in run(grade, "local", "solution", "--hidden", cwd=course)
    record = "assignments/mdp/hidden/recorded.jsonl"
    assert (course / record).read_bytes() != (ROOT / record).read_bytes()
    for command in ("build", "handout"):
        run(grade, command, "-o", "made.zip", cwd=course)
        with zipfile.ZipFile(course / "made.zip") as archive:
            assert not [name for name in archive.namelist() if "/_course/" in name]
        (course / "made.zip").unlink()
    if sys.platform == "linux":
        [packaged] = venv.glob("lib/*/site-packages/autograder/_course/solution/mdp/q_learning.py")
        for code in (
            f"exec(open({str(packaged)!r}).read())",
            "from autograder._course.solution.mdp.q_learning import *",
        ):
            (tmp_path / "q_learning.py").write_text(code)
            arguments = ("local", tmp_path / "q_learning.py", "-q", "learning_rate")
            assert "Score: 0/" in run(grade, *arguments, cwd=course, status=1)
