import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import ROOT, edit, grade, grade_local

from autograder import __version__
from autograder.authoring import new_course
from autograder.course.layout import assignment_names, current_name, load_assignment
from autograder.course.versions import MADE_BY, bellmark_note
from autograder.engine.suite.record import Record
from autograder.errors import UsageError
from autograder.parallel import no_progress

BLOCK = re.compile(r"(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)  # file, language, text


def start(folder, first=None):
    return new_course.start_course(folder, first, True, no_progress)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def course(tmp_path):
    start(tmp_path / "course", "one")
    return tmp_path / "course"


def test_a_new_assignment_verifies_at_once_and_runs_under_pytest(course):
    run = grade("new", "hw-2", cwd=course / "solution")
    assert "grade verify -a hw-2" in run.output
    assert current_name(course) == "one"
    assert grade("verify", "-a", "hw-2", cwd=course).status == 0
    hidden = course / "assignments/hw-2/hidden"
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=hidden, capture_output=True)
    assert b" 7 passed in " in done.stdout


def test_the_only_assignment_stays_current(course):
    (course / "assignments/course.yaml").unlink()
    new_course.start_assignment(course, "2024")
    assert (current_name(course), assignment_names(course)) == ("one", ["2024", "one"])


@pytest.mark.parametrize("name", ["", "../up", "a b", "a.b", "é", "x" * 41, "AUX", "hidden", "ONE"])
def test_a_name_that_will_not_do_changes_nothing(course, name):
    before = contents(course.parent)
    with pytest.raises(UsageError, match=r"Choose another|Use up to"):
        new_course.start_assignment(course, name)
    assert contents(course.parent) == before


def test_each_course_gets_hidden_cases_of_its_own(course, tmp_path, monkeypatch):
    monkeypatch.setattr(new_course, "PACKAGED_COURSE", course)
    copies = [tmp_path / "a", tmp_path / "deep" / "b"]
    assert [start(copy) for copy in copies] == [[], []]
    assignments = [load_assignment("one", folder) for folder in [course, *copies]]
    hidden = [Record(assignment, "hidden") for assignment in assignments]
    assert len({record.about("seed") for record in hidden}) == 3
    assert len({str(record.cases("lists")[-1].arguments) for record in hidden}) == 3
    assert len({assignment.record("public").read_bytes() for assignment in assignments}) == 1


def test_init_keeps_what_is_there(course, tmp_path):
    before = contents(course)
    run = grade("init", course)
    assert (run.status, contents(course)) == (2, before)
    assert "never overwritten" in run.output
    (tmp_path / "README.md").write_text("Mine")
    start(tmp_path, "one")
    assert (tmp_path / "README.md").read_text() == "Mine"
    with pytest.raises(UsageError, match="it is a file"):
        start(tmp_path / "README.md", "one")


def test_an_interrupted_init_leaves_no_half_course(tmp_path):
    def interrupt(*progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        new_course.start_course(tmp_path, None, True, interrupt)
    assert not list(tmp_path.iterdir())


def test_the_next_run_clears_what_a_killed_one_left(tmp_path):
    killed = (
        "import os, pathlib; from autograder.authoring.new_course import start_course\n"
        "start_course(pathlib.Path(), None, True, lambda *progress: os._exit(9))"
    )
    subprocess.run([sys.executable, "-c", killed], cwd=tmp_path)
    assert list(tmp_path.glob(".bellmark-*/solution/mdp/q_learning.py"))
    (tmp_path / ".bellmark-k3_x9a1b/solution").mkdir(parents=True)  # as 0.1.0 names it
    kept = {f".bellmark-{os.getpid()}-k3_x9a1b/solution", ".bellmark-settings/mine"}
    for path in kept:
        (tmp_path / path).mkdir(parents=True)
    start(tmp_path, "one")
    assert set(tmp_path.glob(".bellmark-*/*")) == {tmp_path / path for path in kept}


def test_a_course_works_in_a_folder_whose_name_a_shell_or_a_glob_would_misread(tmp_path):
    course = tmp_path / "CS 188 [Fall]" / ("$HOME" if os.name == "nt" else "$HOME::a")
    start(course, "one")
    for command in ("build", "handout"):
        run = grade(command, "-o", f"{command}.zip", cwd=course)
        assert run.status == 0, run.output
        names = zipfile.ZipFile(course / f"{command}.zip").namelist()
        assert any(name.endswith("one/public/test_public.py") for name in names)


def test_a_course_records_which_bellmark_made_it(course):
    assert bellmark_note(course) is None
    assert (course / MADE_BY).read_text() == f"{__version__}\n"
    (course / MADE_BY).write_text("0.0.9\n")
    run = grade("handout", cwd=course)
    assert (run.status, f"for Bellmark 0.0.9, and this is {__version__}" in run.output) == (0, True)


def test_a_students_copy_cannot_start_the_shipped_course(tmp_path, monkeypatch):
    monkeypatch.setattr(new_course, "PACKAGE", tmp_path / "autograder")
    monkeypatch.setattr(new_course, "PACKAGED_COURSE", tmp_path / "absent")
    with pytest.raises(UsageError, match="holds no solutions"):
        start(tmp_path / "course")


def test_an_edit_is_followed_by_the_command_that_the_error_gives(course, tmp_path):
    edit(course / "solution/one/answers.py", "- min(values)", "- min(values) + 1")
    edit(course / "solution/one/mistakes/assumes_sorted.py", "values[0]", "values[0] + 1")
    run = grade("build", cwd=course)
    assert run.status == 2
    assert grade(*re.findall("`grade (.*?)`", run.output)[-1].split(), cwd=course).status == 0
    assert grade("build", cwd=course).status == 0


def test_an_assignment_needs_no_hidden_suite(course, tmp_path):
    shutil.rmtree(course / "assignments/one/hidden")
    edit(course / "assignments/one/assignment.yaml", "hidden: 60", "hidden: 0")
    assert grade("verify", cwd=course).status == 0
    assert grade_local(tmp_path, "solution", "--hidden", cwd=course).score == 40


def test_the_walk_through_leads_to_a_verified_zip(tmp_path):
    steps, checks, symptoms = (
        BLOCK.findall((ROOT / f"docs/{page}.md").read_text("utf-8"))
        for page in ("authoring", "checks", "symptoms")
    )
    folder, own_lines, output = tmp_path, 0, ""
    for file, language, text in steps:
        if language != "sh":
            (folder / file).write_text(text, "utf-8")
            own_lines += len(text.splitlines())
            continue
        for program, *arguments in map(str.split, text.splitlines()):
            if program == "cd":
                folder /= arguments[0]
            elif program == "rm":
                (folder / arguments[0]).unlink()
            else:
                run = grade(*arguments, cwd=folder)
                assert (program, run.status) == ("grade", 0), run.output
                output += run.output
    assert own_lines < 40
    assert "is sound" in output
    with zipfile.ZipFile(folder / "autograder.zip") as archive:
        assert b"def median" in archive.read("course/solution/stats/answers.py")
    for file, _, text in checks + symptoms:  # the later examples work on top of it
        (folder / file).write_text(text, "utf-8")
    assert grade("regen", "--update", cwd=folder).status == 0
    assert grade("local", "solution", "--html", "page.html", cwd=folder).status == 0
    assert "It should settle." in (folder / "page.html").read_text("utf-8")


def test_version():
    assert grade("--version").output == f"bellmark {__version__}\n"


@pytest.mark.parametrize(("typed", "offer"), [("ver", "verify"), ("local -a o", "one")])
def test_completion(course, typed, offer):
    words = {"COMP_WORDS": f"grade {typed}", "COMP_CWORD": str(len(typed.split()))}
    run = grade(cwd=course, env={"_GRADE_COMPLETE": "complete_bash"} | words)
    assert run.output.split() == [offer]
