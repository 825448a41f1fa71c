"""What a command costs, counting every process that it starts. Linux only."""

import contextlib
import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from autograder.sandbox.syscalls import prctl

CORES = len(os.sched_getaffinity(0))
# Bellmark holds BLAS to one thread, which halves numpy's import. The peers get the same.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith("PYTHON")
} | {"OPENBLAS_NUM_THREADS": "1"}
_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 5


class Cost(NamedTuple):
    wall: float
    cpu: float
    status: int = 0
    megabytes: float = 0


def adopt_orphans() -> None:
    """So that the CPU time of processes that outlive their parent is counted too."""
    prctl(_PR_SET_CHILD_SUBREAPER, 1)


def start(command: Sequence[Any], cwd: Path, **options: Any) -> "subprocess.Popen[bytes]":
    adopt_orphans()
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.Popen(list(map(str, command)), cwd=cwd, env=ENVIRONMENT, **quiet, **options)


def measure(command: Sequence[Any], cwd: Path, memory: bool = False, **options: Any) -> Cost:
    """Wall time ends with the command. Sampling `memory` disturbs it, so time another run."""
    cpu, began, peak = children_cpu(), time.perf_counter(), 0
    process = start(command, cwd, **options)
    try:
        while memory and process.poll() is None:
            peak = max(peak, _memory_in_use())
            time.sleep(0.005)
        status = process.wait()
        wall = time.perf_counter() - began
    finally:
        reap()
    return Cost(wall, children_cpu() - cpu, status, peak / 1e6)


def reap() -> None:
    """Waits for all that our commands left running, which adds its CPU time to our children's."""
    patience = time.monotonic() + _GRACE_SECONDS
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            time.sleep(0.002)
            if time.monotonic() > patience:
                for straggler in psutil.Process().children():
                    straggler.kill()


def interleaved(runs: dict[str, Callable[[], Cost]], repeat: int) -> dict[str, Cost]:
    """Median costs. The runs take turns, and each round begins with another."""
    names = list(runs)
    costs: dict[str, list[Cost]] = {name: [] for name in names}
    for turn in range(repeat):
        shift = turn % len(names)
        for name in names[shift:] + names[:shift]:
            costs[name].append(runs[name]())
    return {
        name: Cost(*(statistics.median(cost[i] for cost in found) for i in (0, 1)))
        for name, found in costs.items()
    }


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _memory_in_use() -> int:
    """Proportional set sizes, so that a page that forks share counts once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total
