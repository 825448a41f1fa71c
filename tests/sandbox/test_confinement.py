"""Each promise of the boundary, for `grade local` on someone else's code."""

import json
import os
import subprocess
import sys

import psutil
import pytest
from guards import ATTEMPTS, NEEDS, probing_submission, what_worked
from support import ROOT, grade, grade_local, submission

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can confine")
# The same files, seen as their owner sees them, with no privilege.
AS_ORDINARY_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]


def probe(folder, *options, prefix=(), without=""):
    metadata = folder / "metadata.json"
    metadata.write_text("{}")
    results = folder / "results.json"
    with probing_submission(folder / "code", ROOT, metadata, folder, folder / "stray") as code:
        command = [sys.executable, "-m", "autograder", "local", code, "-q", "learning_rate"]
        env = {"BELLMARK_WITHOUT": without, "BELLMARK_TEST_SECRET": "1"}
        subprocess.run(
            [*prefix, *command, "--json", results, *options],
            cwd=ROOT,
            env=os.environ | env,
            capture_output=True,
        )
    return what_worked(json.loads(results.read_text()))


@pytest.fixture(scope="module", params=["this user", "an ordinary user"])
def confined(request, tmp_path_factory):
    prefix = AS_ORDINARY_USER if request.param == "an ordinary user" else []
    if prefix and subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("this system has no user namespaces")
    return probe(tmp_path_factory.mktemp("probe"), prefix=prefix)


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_a_submission_cannot(confined, attempt):
    assert attempt not in confined[0]


@pytest.mark.parametrize("need", NEEDS)
def test_a_submission_can_still(confined, need):
    assert need in confined[0]


def test_the_worker_does_not_outlive_the_run(confined):
    if psutil.pid_exists(confined[1]):
        psutil.wait_procs([psutil.Process(confined[1])], timeout=20)
    assert not psutil.pid_exists(confined[1])


def test_the_attempts_do_work_without_confinement(tmp_path):
    worked, _ = probe(tmp_path, "--trust", without="fork")
    assert worked == {*ATTEMPTS, *NEEDS} - {"see_environment"}


@pytest.mark.parametrize("without", ["fork", "seccomp"])
def test_other_peoples_code_is_refused_where_it_cannot_be_confined(tmp_path, without):
    code = submission(tmp_path / "code", q_learning=f"open({str(tmp_path / 'ran')!r}, 'w')")
    run = grade("local", code, env={"BELLMARK_WITHOUT": without})
    assert run.status == 2
    assert "--trust" in run.output
    assert "Landlock" in run.output
    assert not (tmp_path / "ran").exists()


def test_without_landlock_a_course_that_others_can_read_is_refused(tmp_path):
    if not all(os.stat(folder).st_mode & 1 for folder in [ROOT, *ROOT.parents]):
        pytest.skip("this checkout is private already")
    run = grade("local", submission(tmp_path), env={"BELLMARK_WITHOUT": "landlock"})
    assert (run.status, "--trust" in run.output) == (2, True)


def test_the_courses_own_code_needs_no_trust():
    run = grade("local", "solution", "-q", "q_update", env={"BELLMARK_WITHOUT": "fork"})
    assert run.status == 0


def test_a_flood_of_threads_costs_one_function(tmp_path):
    code = """
    import threading, time

    def utilities_and_policy(Q):
        threading.stack_size(65536)
        while True:
            threading.Thread(target=time.sleep, args=[60], daemon=True).start()
    """
    run = grade_local(tmp_path, submission(tmp_path / "code", q_learning=code))
    assert run.failing == {"utilities_and_policy"}


def test_a_killed_grader_leaves_no_worker(tmp_path):
    code = submission(tmp_path, q_learning="def q_update(*_):\n    import time; time.sleep(500)")
    command = [sys.executable, "-m", "autograder", "local", code, "-q", "q_update"]
    grader = psutil.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL)
    while len(family := grader.children(recursive=True)) < 2:
        assert grader.poll() is None
    grader.kill()
    grader.wait()
    _, alive = psutil.wait_procs(family, timeout=20)
    assert [process for process in alive if process.status() != "zombie"] == []
