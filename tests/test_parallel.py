import os
import subprocess
import sys
import weakref

import pytest

from autograder.errors import UsageError
from autograder.parallel import no_progress, run_all

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere nothing forks")


def run(work, jobs, progress=no_progress, **options):
    return list(run_all(work, jobs, progress, "Working", processes=3, **options))


def test_results_come_in_order_from_a_few_warm_processes():
    counts = []
    results = run(
        lambda n: (n * n, os.getpid()), range(20), lambda _, done, __: counts.append(done)
    )
    squares, processes = zip(*results, strict=True)
    assert squares == tuple(n * n for n in range(20))
    assert len({*processes} - {os.getpid()}) == 3
    assert counts == list(range(21))


def test_a_death_costs_only_its_job():
    results = run(lambda n: n if n % 3 else os._exit(1), range(7), lost=lambda n: f"lost {n}")
    assert results == ["lost 0", 1, 2, "lost 3", 4, 5, "lost 6"]
    with pytest.raises(RuntimeError, match="died"):
        run(os._exit, [1, 1])


def test_a_job_is_tried_again_after_one_death(tmp_path):
    def work(name):
        if not (tmp_path / name).exists():
            (tmp_path / name).touch()
            os._exit(1)
        return name

    assert run(work, "ab") == ["a", "b"]


def test_an_error_reaches_the_caller():
    def work(job):
        raise UsageError("mend the course")

    with pytest.raises(UsageError, match="mend the course"):
        run(work, [1, 2])


def test_an_interrupt_during_a_fork_is_not_lost():
    program = """
import os, signal
from autograder.parallel import no_progress, run_all
signal.signal(signal.SIGINT, signal.default_int_handler)
os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))
try:
    print(list(run_all(abs, [1, 2], no_progress, "", processes=2)))
except KeyboardInterrupt:
    print("interrupted")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("interrupted\n", "")


def test_a_job_leaves_no_garbage_to_the_next():
    alive = weakref.WeakSet()

    def work(job):
        def cycle():
            return cycle

        alive.add(cycle)
        return len(alive)

    assert run(work, range(9)) == [1] * 9
