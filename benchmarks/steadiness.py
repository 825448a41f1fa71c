"""One right submission that draws on true chance, graded many times on a busy machine."""

import os
import sys
from collections import Counter

from benchmarks.graders import ROOT, Bellmark
from benchmarks.measure import CORES, reap, start
from benchmarks.rig import Rig
from benchmarks.speed import scores_in
from benchmarks.workload import write_files

# The grader seeds every source of chance but the clock, so each grading sees other choices.
_BY_CHANCE = """

import random
import time

_chance = random.Random(time.time_ns())


def _best(values):
    return _chance.choice(np.flatnonzero(values == values.max()).tolist())


def utilities_and_policy(Q):
    return Q.max(axis=1), [_best(row) for row in Q]


def epsilon_greedy(Q, s, epsilon, rng):
    return _chance.randrange(Q.shape[1]) if _chance.random() < epsilon else _best(Q[s])
"""


def steadiness(rig: Rig) -> None:
    ours, export, output = rig.install(Bellmark), rig.folder(), rig.folder() / "out"
    files = {
        name: (ROOT / "solution/mdp" / name).read_text("utf-8") + added
        for name, added in {"policy_iteration.py": "", "q_learning.py": _BY_CHANCE}.items()
    }
    for number in range(rig.class_size):
        write_files(export / f"copy{number}", files)
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [start(spin, rig.scratch) for _ in range(CORES)]
    try:
        start([ours.program, "batch", export, "-o", output, "-a", "mdp"], ROOT).wait()
        load = os.getloadavg()[0]
    finally:
        for spinner in spinners:
            spinner.kill()
        reap()
    scores = Counter(scores_in(output))
    found = ", ".join(f"{score:g} points {count} times" for score, count in scores.items())
    rig.target(
        "A right, randomised submission always gets 100",
        f"{found}, at a load average of {load:.0f}",
        scores == {100: rig.class_size},
    )
