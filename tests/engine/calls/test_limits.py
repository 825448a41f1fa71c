"""A small limit holds exactly, whenever the clocks that watch it happen to look."""

import math
import time

import pytest
from miniature import reports
from support import edit

from autograder.course.layout import load_assignment
from autograder.sandbox import client
from autograder.sandbox.policy import Policy

CHECK = "@weight(4)\ndef test_it(student):\n    assert student.double(1) == 2"
BURN = """
def burn():
    import time
    end = time.process_time() + 0.012
    while time.process_time() < end: pass
"""


@pytest.fixture
def strict(course, tmp_path):
    manifest = course(CHECK).folder / "assignment.yaml"
    edit(manifest, "title: A", "title: A\nlimits: {cpu_seconds: 0.01}")
    return load_assignment("a", tmp_path)


def test_a_call_that_returns_just_past_its_limit_is_too_slow(strict):
    code = f"{BURN}def double(x):\n    burn()\n    return 2 * x\n"
    assert {report.rows[0].outcome for report in reports(strict, *[code] * 5)} == {"timeout"}


@pytest.mark.parametrize("after", ["", "x = 1\n"])
def test_a_statement_that_ends_just_past_its_limit_is_skipped(strict, after):
    [report] = reports(strict, f"{BURN}def double(x):\n    return 2 * x\nburn()\n{after}")
    assert report.notes[0].startswith("m.py, line 8 was skipped")


def test_one_look_at_a_worker_at_rest_does_not_make_it_a_sleeper():
    """Under load it may have answered already, while the grader waited for a core."""
    worker, started = client.Worker(Policy(60, (), ()), math.inf), time.monotonic()
    with pytest.raises(client.WorkerGone):
        worker.ask(None, 0.001)
    assert time.monotonic() - started > 3 * client.TICK_SECONDS
