"""A gradescope-utils suite that makes 1,000 method calls, from cold: taken over, and as it was."""

import functools
import sys

from benchmarks.graders import Bellmark, GradescopeUtils
from benchmarks.measure import Cost, interleaved, measure
from benchmarks.rig import Rig
from benchmarks.workload import write_files

TESTS, CALLS_EACH = 10, 100
SOLUTION = """\
class Tally:
    def __init__(self):
        self.total = 0

    def add(self, n):
        self.total += n
        return self.total
"""
_HEADER = """\
import unittest
from gradescope_utils.autograder_utils.decorators import weight
from tally import Tally

class TestTally(unittest.TestCase):
"""
_TEST = """\
    @weight(1)
    def test_{n}(self):
        tally = Tally()
        for count in range(1, {calls} + 1):
            self.assertEqual(tally.add({n}), {n} * count)
"""


def ported(rig: Rig) -> None:
    ours, peer = rig.install(Bellmark), rig.install(GradescopeUtils)
    suite = _HEADER + "".join(_TEST.format(n=n, calls=CALLS_EACH) for n in range(1, TESTS + 1))
    peer.folder = write_files(rig.folder(), {"test_tally.py": suite})
    ours.folder, files = rig.folder() / "course", {"tally.py": SOLUTION}
    options = ["--tests", peer.folder, "--solution", write_files(rig.folder(), files)]
    measure([ours.program, "init", ours.folder, "--new", "tally", *options], rig.scratch)
    write_files(peer.folder, {"run_tests.py": peer.RUN})

    def grade(grader: Bellmark | GradescopeUtils) -> Cost:
        score, cost = grader.grade(files)
        if score != TESTS:
            sys.exit(f"{grader.name} gave the ported suite's solution {score}, not {TESTS}.")
        return cost

    costs = interleaved({g.name: functools.partial(grade, g) for g in (ours, peer)}, rig.repeat)
    mine, theirs = costs[ours.name].wall, costs[peer.name].wall
    wanted = "A ported suite with 1,000 method calls, cold: at most 1.5× its own runner's time"
    measured = f"{mine:.2f} s against {theirs:.2f} s, {mine / theirs:.1f}×"
    rig.target(wanted, measured, mine <= 1.5 * theirs)
