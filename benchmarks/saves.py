"""From a save to the verdict of `grade local --watch`."""

import contextlib
import json
import signal
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from autograder.course.layout import load_assignment
from autograder.engine.suite.solution import Solutions
from benchmarks.graders import Bellmark
from benchmarks.measure import measure, reap, start
from benchmarks.rig import Rig, table
from benchmarks.workload import write_files

_PATIENCE_SECONDS = 120
Save = Callable[[dict[str, str]], tuple[float, float]]  # gives the seconds and the score


@contextlib.contextmanager
def watching(program: Path, submission: Path, course: Path) -> Iterator[Save]:
    results = submission.with_name(f"{submission.name}.json")

    def save(files: dict[str, str]) -> tuple[float, float]:
        began = time.perf_counter()
        write_files(submission, files)
        while not results.exists():
            if time.perf_counter() - began > _PATIENCE_SECONDS:
                sys.exit("grade local --watch gave no verdict.")
            time.sleep(0.002)
        seconds, score = time.perf_counter() - began, json.loads(results.read_text())["score"]
        results.unlink()
        time.sleep(0.3)  # nobody saves again at once
        return seconds, score

    watcher = start([program, "local", submission, "--watch", "--json", results], course)
    try:
        save({})
        yield save
    finally:
        watcher.send_signal(signal.SIGINT)
        reap()


def saves(rig: Rig) -> None:
    """Each file of each known answer to `mdp`, saved once over the reference."""
    ours, course = rig.install(Bellmark), rig.folder() / "course"
    measure([ours.program, "init", course, "--quick"], rig.scratch)
    solutions = Solutions(load_assignment("mdp", course))
    right = {module: solutions.sources[module] for module in solutions.graded}
    as_files = {f"{module}.py": text for module, text in right.items()}
    submission = write_files(rig.folder(), as_files)
    kinds = {
        "a right alternative": solutions.alternatives,
        "a mistake": solutions.mistakes.values(),
    }
    rows = []
    with watching(ours.program, submission, course) as save:
        for kind, answers in kinds.items():
            times = {}
            for answer in answers:
                for module, text in answer.applied_to(right).items():
                    if text != right[module]:
                        times[answer.id, module] = save({f"{module}.py": text})[0]
                        save({f"{module}.py": right[module]})
            slowest = max(times, key=times.__getitem__)
            rows.append((
                kind, len(times), f"{statistics.median(times.values()):.2f}",
                sum(seconds > 0.3 for seconds in times.values()),
                f"{times[slowest]:.2f} (`{slowest[0]}`)",
            ))  # fmt: skip
    header = ("The saved file holds", "Saves", "Median, s", "Over 0.3 s", "Slowest, s")
    table("From a save to the final score on `mdp`", header, rows)
