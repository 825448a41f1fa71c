"""Runs parts of the benchmark, and prints Markdown tables. Linux only."""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import classes, commands, faults, ported, saves, speed, steadiness, waits
from benchmarks.measure import CORES
from benchmarks.rig import Rig, table

PARTS = {
    "cold": speed.cold,
    "watch": speed.watch,
    "batch": speed.batch,
    "footprint": speed.footprint,
    "classes": classes.classes,
    "ported": ported.ported,
    "staff": waits.staff,
    "students": waits.students,
    "commands": commands.commands,
    "saves": saves.saves,
    "proofs": commands.proofs,
    "faults": faults.faults,
    "steadiness": steadiness.steadiness,
}
TARGETS = list(PARTS)[: list(PARTS).index("commands")]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        help=f"of {', '.join(PARTS)}; targets is those before commands; default: all",
    )
    parser.add_argument("--repeat", type=int, default=7, help="runs to take a median of")
    parser.add_argument("--class-size", type=int, default=200, help="for batch and steadiness")
    cache = Path.home() / ".cache" / "bellmark-benchmarks"
    parser.add_argument("--venvs", type=Path, default=cache, help="kept for the next run")
    options = parser.parse_args()
    parts = [
        p for word in options.parts or PARTS for p in (TARGETS if word == "targets" else [word])
    ]
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; choose from targets, {', '.join(PARTS)}")
    if min(options.repeat, options.class_size) < 1:
        parser.error("--repeat and --class-size are 1 or more")
    load = os.getloadavg()[0]
    with tempfile.TemporaryDirectory(prefix="bellmark-benchmark-") as scratch:
        rig = Rig(options.venvs.resolve(), Path(scratch), options.repeat, options.class_size)
        for part in parts:
            began = time.monotonic()
            PARTS[part](rig)
            print(f"Finished {part} in {time.monotonic() - began:.0f} s", file=sys.stderr)
    if rig.targets:
        table("Targets", ("Target", "Measured", ""), rig.targets)
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(sorted({f"{g.name} {g.version()}" for g in rig.installed.values()}))
    print(
        f"Measured on {CORES} cores of {model[1] if model else platform.machine()}, at a starting "
        f"load average of {load:.1f}, with Python {platform.python_version()}, {versions}."
    )


main()
