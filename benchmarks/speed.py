"""The same work through each grader: from cold, on a save, and for a class."""

import csv
import functools
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.graders import GRADERS, Bellmark, GradescopeUtils, Otter
from benchmarks.measure import CORES, Cost, interleaved, measure, start
from benchmarks.rig import Rig, grade_right, table
from benchmarks.saves import watching
from benchmarks.workload import POINTS, WORKLOADS, right_submission, write_files


def cold(rig: Rig) -> None:
    rows = []
    for workload in WORKLOADS:
        graders = {kind.name: rig.grader(kind, workload) for kind in GRADERS}
        # This run also warms the disk cache, and compiles the checks.
        peaks = {n: grade_right(g, workload, memory=True).megabytes for n, g in graders.items()}
        runs = {n: functools.partial(grade_right, g, workload) for n, g in graders.items()}
        costs = interleaved(dict(runs), rig.repeat if workload == "usual" else -(-rig.repeat // 3))
        ours = costs[Bellmark.name]
        for name, cost in costs.items():
            rows.append((
                workload, name, _beside(cost.wall, ours.wall), _beside(cost.cpu, ours.cpu),
                _beside(peaks[name], peaks[Bellmark.name], digits=0),
            ))  # fmt: skip
        if workload == "usual":
            ratio = ours.wall / costs[GradescopeUtils.name].wall
            rig.target("Cold: at most 1.35× gradescope-utils' time", f"{ratio:.2f}×", ratio <= 1.35)
            ratio = costs[Otter.name].wall / ours.wall
            rig.target("Cold: 5× as fast as otter-grader", f"{ratio:.1f}×", ratio >= 5)
    header = ("Work", "Grader", "Wall, s", "CPU, s", "Peak, MB")
    table("One submission, from cold (and as a multiple of Bellmark)", header, rows)


def _beside(value: float, ours: float, digits: int = 2) -> str:
    return f"{value:.{digits}f} ({value / ours:.2f}×)"


def _distinct(number: int) -> dict[str, str]:
    """Right, with code of its own, and numbers that differ from all others' in the last digits."""
    files, factor = right_submission(WORKLOADS["usual"]), f"(1 + {number}e-11)"
    return {
        name: re.sub(r"return (U_next|Q)\b", rf"return {factor} * \1", text)
        for name, text in files.items()
    }


def watch(rig: Rig) -> None:
    ours, peer = rig.grader(Bellmark), rig.grader(GradescopeUtils)
    submission = write_files(rig.folder(), _distinct(0))
    grade_right(peer)
    times: dict[str, list[float]] = {ours.name: [], peer.name: []}
    with watching(ours.program, submission, ours.folder) as save:

        def seconds_after(files: dict[str, str]) -> float:
            seconds, score = save(files)
            if score != POINTS:
                sys.exit("grade local --watch did not give the right submission full marks.")
            return seconds

        for turn in range(1, rig.repeat + 1):
            times[ours.name].append(seconds_after(_distinct(turn)))
            began = time.perf_counter()  # `measure` would wait for the watcher too
            start(peer.command(submission), write_files(rig.folder(), _distinct(turn))).wait()
            times[peer.name].append(time.perf_counter() - began)
    mine, theirs = map(statistics.median, times.values())
    rows = [("Bellmark", _beside(mine, mine)), ("one gradescope-utils run", _beside(theirs, mine))]
    table("From a save to the full verdict", ("Grader", "Wall, s"), rows)
    rig.target("Watch: 2× as fast as gradescope-utils", f"{theirs / mine:.2f}×", theirs >= 2 * mine)


def batch(rig: Rig) -> None:
    sent = list(map(_distinct, range(rig.class_size)))
    title = f"A class of {rig.class_size} on the benchmark's work"
    ours, peer = rig.grader(Bellmark), rig.grader(GradescopeUtils)
    race(rig, title, ours, peer, sent, [POINTS] * len(sent), 2.5)


def race(
    rig: Rig, title: str, ours: Bellmark, peer: GradescopeUtils, sent: list[dict[str, str]],
    scores: list[int], target: float,
) -> None:  # fmt: skip
    """Both grade the class on every core, and must give it these scores."""
    export, output = rig.folder(), rig.folder()
    folders = [write_files(export / f"student{n:05}", files) for n, files in enumerate(sent)]
    costs = {ours.name: measure([ours.program, "batch", export, "-o", output / "out"], ours.folder)}
    (output / "list").write_text("\n".join(map(str, folders)))
    each = ["xargs", "-a", "list", f"-P{CORES}", "-I{}", "env", "-C", "{}"]
    costs[peer.name] = measure([*each, *peer.command(export)], output)
    if not scores == scores_in(output / "out") == [peer.score(f / peer.results) for f in folders]:
        sys.exit(f"{title}: not every submission got its right score.")
    base: Cost = costs[ours.name]
    rows = [
        (name, _beside(c.wall, base.wall), _beside(c.cpu, base.cpu), f"{len(folders) / c.wall:.1f}")
        for name, c in costs.items()
    ]
    table(
        f"{title}, on {CORES} cores", ("Grader", "Wall, s", "CPU, s", "Submissions a second"), rows
    )
    ratio = costs[peer.name].wall / base.wall
    rig.target(f"{title}: {target:g}× gradescope-utils", f"{ratio:.2f}×", ratio >= target)


def scores_in(output: Path) -> list[float]:
    with (output / "grades.csv").open(encoding="utf-8-sig") as file:
        return [float(row["score"]) for row in csv.DictReader(file)]


def footprint(rig: Rig) -> None:
    ours, otter = rig.install(Bellmark), rig.install(Otter)
    run = functools.partial(measure, [ours.program, "--help"], rig.scratch)
    seconds = interleaved({"help": run}, rig.repeat)["help"].wall
    rig.target("`grade --help`: under 0.3 s", f"{seconds:.2f} s", seconds < 0.3)
    small, large = (
        int(subprocess.check_output(["du", "-smH", grader.venv]).split()[0])
        for grader in (ours, otter)
    )
    wanted = "Install: under a third of otter-grader's"
    rig.target(wanted, f"{small} MB against {large} MB", 3 * small < large)
