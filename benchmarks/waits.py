"""The waits that staff and students feel on `mdp`, beside those of the first release."""

import os
import pty
import select
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.graders import Bellmark, Released
from benchmarks.measure import ENVIRONMENT, measure, reap
from benchmarks.rig import Rig, table
from benchmarks.workload import write_files

EDIT = ("return c / (c + n)", "return 1.0 * c / (c + n)")
DIVERGES = """
def action_values(mdp, U):
    S, A = range(mdp.n_states), range(mdp.n_actions)
    rows = [[sum(mdp.P[s, a, t] * (mdp.R[s, a, t] + U[t]) for t in S) for a in A] for s in S]
    return np.array(rows)
"""
SLIP = "\ndef learning_rate(n, c):\n    return c / (c + n - {})\n"
_PATIENCE_SECONDS = 120


def staff(rig: Rig) -> None:
    seconds: dict[str, list[float]] = {}
    for grader in (rig.install(Released), rig.install(Bellmark)):
        course = rig.folder() / "course"
        costs = {"`grade init`": measure([grader.program, "init", course], rig.scratch)}
        costs["`grade verify`"] = measure([grader.program, "verify"], course)
        path = course / "solution/mdp/q_learning.py"
        path.write_text(path.read_text("utf-8").replace(*EDIT), "utf-8")
        update = measure([grader.program, "regen", "--update"], course)
        costs["`regen --update` after a one-line edit"] = update
        for name, cost in costs.items():
            seconds.setdefault(name, []).append(float("nan") if cost.status else cost.wall)
    for name, (before, now) in seconds.items():
        share, words = (0.25, "a quarter") if "update" in name else (0.5, "half")
        measured = f"{now:.1f} s against {before:.1f} s, {now / before:.2f}×"
        rig.target(f"{name}: {words} of 0.1.0's time", measured, now <= share * before)


class Terminal:
    """Runs a command on a pseudo-terminal, and times when words appear there."""

    def __init__(self, command: list[object], cwd: Path) -> None:
        self._screen, theirs = pty.openpty()
        self.process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, stdin=subprocess.DEVNULL, stdout=theirs,
            stderr=theirs, env=ENVIRONMENT | {"TERM": "xterm", "LINES": "50"},
        )  # fmt: skip
        os.close(theirs)
        self.restart()

    def restart(self) -> None:
        while select.select([self._screen], [], [], 0)[0]:
            os.read(self._screen, 1 << 16)
        self._shown, self._began = b"", time.perf_counter()

    def seconds_until(self, words: str) -> float:
        while words.encode() not in self._shown:
            if not select.select([self._screen], [], [], _PATIENCE_SECONDS)[0]:
                raise TimeoutError(words)
            self._shown += os.read(self._screen, 1 << 16)
        return time.perf_counter() - self._began

    def close(self) -> None:
        self.process.terminate()
        os.close(self._screen)
        reap()


def students(rig: Rig) -> None:
    ours, course = rig.install(Bellmark), rig.folder() / "course"
    measure([ours.program, "init", course, "--quick"], rig.scratch)
    work = course / "student/mdp"
    for name in ("policy_iteration.py", "q_learning.py"):
        shutil.copy(course / "solution/mdp" / name, work)
    planning, learning = (
        (work / f"{n}.py").read_text() for n in ("policy_iteration", "q_learning")
    )

    write_files(work, {"policy_iteration.py": planning + DIVERGES})
    terminal = Terminal([ours.program, "local"], course)
    times = [terminal.seconds_until(w) for w in ("evaluation_sweep", "policy_value", "Score:")]
    terminal.close()
    header = ("First row, s", "The slow function named, s", "Score, s")
    table("A plain-loop submission that diverges", header, [[f"{t:.1f}" for t in times]])
    measured = f"first row at {times[0]:.1f} s, score at {times[2]:.1f} s"
    rig.target("A diverging submission: rows appear as known", measured, times[1] < times[2] / 2)

    write_files(work, {"policy_iteration.py": planning, "q_learning.py": learning + SLIP.format(2)})
    terminal = Terminal([ours.program, "local", "--watch"], course)
    times = []
    for turn in range(rig.repeat):
        terminal.seconds_until("Ctrl-C quits")
        time.sleep(3)  # for the hints that follow a verdict
        terminal.restart()
        write_files(work, {"q_learning.py": f"{learning}{SLIP.format(1)}# {turn}\n"})
        times.append(terminal.seconds_until("count-lags"))
    terminal.close()
    median = sorted(times)[len(times) // 2]
    rig.target("Watch: the function in focus within 0.1 s", f"{median:.2f} s", median <= 0.1)
