"""A freshly built zip, in the real /autograder layout, run by its own two scripts."""

import csv
import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from guards import ATTEMPTS, NEEDS, probing_submission, what_worked
from support import ROOT, copy_course, edit, grade, grade_local, submission

from autograder.authoring.rehearse import NoStage, Rehearsal
from autograder.classroom.gradescope import _log_missing_guards
from autograder.course.layout import load_assignment
from autograder.engine.calls.loading import Unconfined
from autograder.engine.suite.record import Record

pytestmark = pytest.mark.slow
DUE = "2027-03-01T23:59:00.000000-08:00"
WRONG_RATE = "def learning_rate(n, c):\n    return c / (c + n - 1)"


@pytest.fixture(scope="module")
def zip_path(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("course"))
    manifest = course / "assignments/mdp/assignment.yaml"
    edit(manifest, "# late:", "late:")
    edit(manifest, "# rate_limit: {submissions: 5", "rate_limit: {submissions: 2")
    assert grade("build", "-o", course / "grader.zip", cwd=course).status == 0
    return course / "grader.zip"


@pytest.fixture(scope="module")
def image(zip_path, tmp_path_factory):
    try:
        return Rehearsal(zip_path, tmp_path_factory.mktemp("image"), [])
    except NoStage as reason:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"this system cannot rehearse: {reason}")


def visible(results):
    """All that a student might see before the grades are published."""
    shown = {key: value for key, value in results.items() if key not in ("score", "tests")}
    return shown | {"tests": [t for t in results["tests"] if t["visibility"] == "visible"]}


def metadata(created, previous=(), own_due=DUE):
    return json.dumps(
        {
            "created_at": created,
            "assignment": {"due_date": DUE},
            "users": [{"assignment": {"due_date": own_due}}],
            "previous_submissions": [{"submission_time": t, "score": s} for t, s in previous],
        }
    ).encode()


def test_the_reference_gets_100_on_the_images_python(image):
    performance = image.run(ROOT / "solution" / "mdp")
    results = performance.results
    assert results["score"] == 100
    assert "40 of the 40 visible points" in results["output"]
    assert "60 points are still hidden" in results["output"]
    hidden = [row for row in results["tests"] if row["visibility"] != "visible"]
    assert sum(row["max_score"] for row in hidden) == 60
    assert all(row["visibility"] == "after_published" and "extra_data" not in row for row in hidden)
    assert "seccomp" in performance.run.log
    if os.environ.get("CI"):
        assert performance.python.startswith("3.13.")
        assert "another user" in performance.run.log


def test_syntax_that_is_newer_than_the_systems_python_is_graded(image, tmp_path):
    newer = 'type Rate = float\nrates = {"first": 1}\nlabel = f"{rates["first"]}"'
    assert image.run(submission(tmp_path, q_learning=newer)).results["score"] == 100


def test_a_notebook_is_graded(image, tmp_path):
    source = (ROOT / "solution/mdp/q_learning.py").read_text("utf-8")
    cells = [{"cell_type": "code", "source": text} for text in ("%time x = 1", source)]
    (submission(tmp_path) / "q_learning.py").unlink()
    (tmp_path / "q_learning.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    assert image.run(tmp_path).results["score"] == 100


def test_the_log_names_a_missing_guard(image):
    performance = image.run(ROOT / "solution/mdp", env={"BELLMARK_WITHOUT": "seccomp"})
    assert "Missing guard: seccomp" in performance.run.log
    assert "--trust" not in performance.run.log
    assert "Traceback" not in performance.run.log
    assert performance.results["extra_data"]["fault"]


def test_the_log_names_a_secret_that_is_exposed(capsys):
    _log_missing_guards(Unconfined(["seccomp"], ["/autograder/source"]), Path("/autograder"))
    log = capsys.readouterr().out
    assert "Missing guard: another user or landlock" in log
    assert "could read /autograder/source" in log


def test_the_stubs_get_0(image):
    assert image.run(ROOT / "student" / "mdp").results["score"] == 0


def test_a_wrong_submission_gets_its_score_and_the_feedback_of_grade_local(image, tmp_path):
    code = submission(tmp_path / "code", q_learning=WRONG_RATE)
    results = image.run(code).results
    # Publicly it loses learning_rate and both callers' Q checks, and in secret only learning_rate.
    assert results["score"] == 100 - (2 + 3 + 3) - 2
    local = json.dumps(grade_local(tmp_path, code).results["tests"]).replace(f" {code}", "")
    assert visible(results)["tests"] == json.loads(local.replace(f", work='{code}'", ""))


def test_a_visible_row_points_at_the_line(image, tmp_path):
    code = submission(tmp_path, q_learning="def learning_rate(n, c):\n    return c / (c * n)")
    last = len((code / "q_learning.py").read_text("utf-8").splitlines())
    rows = visible(image.run(code).results)["tests"]
    lines = [line for row in rows for line in row["extra_data"]["lines"]]
    assert lines == [{"file": "q_learning.py", "line": last}]


@pytest.fixture(scope="module", params=["", "landlock,namespaces"])
def probed(request, image, tmp_path_factory):
    if request.param and os.geteuid():
        pytest.skip("only root can switch to another user")
    places = (
        "/autograder/source/course",
        "/autograder/submission_metadata.json",
        "/autograder/results",
    )
    with probing_submission(tmp_path_factory.mktemp("probe"), *places, "/tmp/stray") as code:
        env = {"BELLMARK_WITHOUT": request.param, "BELLMARK_TEST_SECRET": "1"}
        performance = image.run(code, env=env)
    assert ("landlock" in performance.run.log) == (not request.param)
    return what_worked(performance.results)[0]


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_a_submission_cannot(probed, attempt):
    assert attempt not in probed


@pytest.mark.parametrize("need", NEEDS)
def test_a_submission_can_still(probed, need):
    assert need in probed


def test_nothing_that_a_hidden_case_causes_is_visible(image, tmp_path):
    record = Record(load_assignment("mdp", ROOT), "public")
    public = [case.arguments["Q"].tolist() for case in record.cases("tables")]
    telltale = f"""
    def utilities_and_policy(Q):
        if Q.tolist() not in {public}:
            print(Q)
            open("smuggled.txt", "w").write(str(Q))
            raise ValueError(Q)
        return Q.max(axis=1), Q.argmax(axis=1)
    """
    late = metadata("2027-03-02T12:00:00-08:00")
    leaking = image.run(submission(tmp_path / "leaking", q_learning=telltale), late).results
    honest = image.run(submission(tmp_path / "honest"), late).results
    assert (leaking["score"], honest["score"]) == (97 * 0.9, 90)
    assert visible(leaking) == visible(honest)
    assert "10% is taken off" in honest["output"]


def test_an_attempt_over_the_rate_limit_keeps_the_last_counted_score(image):
    earlier = [("2027-03-01T09:00:00-08:00", "61.5"), ("2027-03-01T08:00:00-08:00", 12)]
    results = image.run(ROOT / "solution/mdp", metadata("2027-03-01T18:00:00Z", earlier)).results
    assert results["score"] == 61.5
    assert "try again from 2027-03-02 at 16:00" in results["output"]
    assert "61.5" not in json.dumps(visible(results))
    assert [row["visibility"] for row in results["tests"]] == ["after_published"]


def test_broken_metadata_loses_no_result(image):
    performance = image.run(ROOT / "solution/mdp", b"\xff{not json")
    assert performance.results["score"] == 100
    assert "late rule was not applied" in performance.run.log


def test_finished_checks_keep_their_points_at_the_deadline(image, tmp_path):
    sleepers = "import time\n" + "".join(
        f"def {name}(*_):\n    time.sleep(999)\n"
        for name in ("utilities_and_policy", "learning_rate", "q_update", "epsilon_greedy")
    )
    code = submission(tmp_path, q_learning=sleepers)
    results = image.run(code, env={"TIMEOUT_SECONDS": "15"}).results
    assert results["score"] == 21  # the public checks of policy_iteration.py
    assert "overall time limit" in results["tests"][-1]["output"]


def test_a_fault_of_ours_says_so(image):
    suite = image.home / "source/course/assignments/mdp/public/test_planning.py"
    whole = suite.read_bytes()
    suite.write_text("broken(")
    try:
        earlier = {"submission_time": DUE, "results": {"extra_data": {"fault": True}}}
        history = json.dumps({"previous_submissions": [earlier]}).encode()
        results = image.run(ROOT / "solution/mdp", history).results
    finally:
        suite.write_bytes(whole)
    assert "fault of ours" in results["output"]
    assert results["extra_data"]["fault"]
    assert results["extra_data"]["earlier_faults"] == ["2027-03-01T23:59:00-08:00"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can rehearse")
def test_the_command_shows_both_views_and_leaves_the_system_alone(image, tmp_path):
    """With `python: system`, and from a folder whose name a shell or a glob would misread."""
    course = copy_course(tmp_path / "course")
    edit(course / "assignments/mdp/assignment.yaml", "packages:", "python: system\npackages:")
    assert grade("build", "-o", "grader.zip", cwd=course).status == 0
    tmp_path = course.rename(tmp_path / "CS 188 [Fall] $HOME::a")
    zip_path = tmp_path / "grader.zip"
    existed = os.path.exists("/autograder")
    code = submission(tmp_path / "code", q_learning=WRONG_RATE)
    run = grade("rehearse", zip_path, code, "--json", tmp_path / "results.json", cwd=tmp_path)
    students, staffs = run.output.split("What staff see")
    assert "count-lags" in students
    assert "(hidden)" not in students
    assert "Score: 90/100" in staffs
    assert "On Python 3.10." in staffs or not os.environ.get("CI")
    assert (run.status, json.loads((tmp_path / "results.json").read_text())["score"]) == (1, 90)
    assert os.path.exists("/autograder") == existed


def test_without_namespaces_the_command_gives_the_docker_command(zip_path, tmp_path):
    odd = shutil.copy(zip_path, tmp_path / "it's [a], $b::c.zip")
    run = grade("rehearse", odd, "solution/mdp", env={"BELLMARK_WITHOUT": "namespaces"})
    assert run.status == 2
    words = shlex.split(run.output[run.output.index("docker run") :])
    assert words[:6] == ["docker", "run", "--rm", "--cpus=0.5", "--memory=768m", "--mount"]
    assert f"source={odd}" in next(csv.reader([words[6]]))
