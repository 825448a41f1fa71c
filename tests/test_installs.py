"""Bellmark as staff install it: into a clean environment, far from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import ROOT

pytestmark = pytest.mark.slow
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
SHIPPED = ("autograder", "assignments", "solution", "student", "pyproject.toml", "README.md")


def run(*command, cwd=None, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=900)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def pip(*arguments):
    return run(sys.executable, "-m", "pip", "--quiet", *arguments)


def from_wheel(folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    [wheel] = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"autograder"}
    assert not [name for name in names if name.endswith("hidden/recorded.jsonl")]
    return wheel


def from_git(folder):
    """A repository of the files as they stand, committed or not."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ("git", f"--git-dir={folder / '.git'}", f"--work-tree={ROOT}")
    run("git", "init", folder)
    run(*git, "add", *SHIPPED, cwd=ROOT)
    run(*git, "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "t", cwd=ROOT)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_a_clean_install_starts_a_course_that_works(source, tmp_path):
    venv, course = tmp_path / "venv", tmp_path / "my-course"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip("--python", venv, "install", "--no-compile", source(tmp_path / "source"))
    grade = venv / SCRIPTS / "grade"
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
