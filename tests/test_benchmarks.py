"""The benchmark's own tools. Running it is left to `python -m benchmarks`."""

import json
import subprocess
import sys

import pytest
from support import ROOT, grade_local, submission
from warm import CPU_SECONDS, quick_course

from benchmarks import stopwatch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")

# The parent leaves at once, and its orphan does the work.
ORPHAN = """
import os, time
if not os.fork():
    while time.process_time() < 0.3: pass
"""


def test_cpu_time_includes_processes_that_nobody_waits_for():
    code = (
        "import json, sys; from benchmarks.measure import measure; "
        "print(json.dumps(measure([sys.executable, '-c', sys.argv[1]], '.')._asdict()))"
    )
    cost = json.loads(subprocess.check_output([sys.executable, "-c", code, ORPHAN], cwd=ROOT))
    assert cost["cpu"] >= 0.29


def test_the_workload_is_forty_checks_that_its_submission_passes(tmp_path):
    course = tmp_path / "course"
    subprocess.run([sys.executable, "-m", "benchmarks.workload", course], cwd=ROOT, check=True)
    run = grade_local(tmp_path, cwd=course)
    assert (run.score, len(run.results["tests"])) == (40, 40)


@pytest.mark.slow
def test_the_stopwatch_counts_a_hung_call_as_the_students(tmp_path):
    folder = tmp_path / "class" / "ana"
    submission(folder, policy_iteration="def policy_value(mdp, policy):\n    while True: pass")
    (sums := tmp_path / "sums").mkdir()
    command = [sys.executable, stopwatch.__file__, sums, "batch", folder.parent, "-o", "graded"]
    subprocess.run(command, cwd=quick_course(tmp_path / "course"), check=True)
    assert stopwatch.seconds(sums, "student") >= CPU_SECONDS
    assert 0 < stopwatch.seconds(sums, "replay") < stopwatch.seconds(sums, "student")
