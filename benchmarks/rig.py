"""What every part of the benchmark is given, and how it prints."""

import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.graders import Grader
from benchmarks.measure import Cost
from benchmarks.workload import POINTS, WORKLOADS, right_submission

G = TypeVar("G", bound=Grader)


@dataclass
class Rig:
    venvs: Path
    scratch: Path
    repeat: int
    class_size: int
    targets: list[tuple[str, str, str]] = field(default_factory=list)
    installed: dict[Path, Grader] = field(default_factory=dict)
    _prepared: dict[tuple[type[Grader], str], Any] = field(default_factory=dict)

    def install(self, kind: type[G], package: str = "") -> G:
        grader = kind(self.venvs, package)
        if grader.venv not in self.installed:
            print(f"Installing {grader.name} in {grader.venv}", file=sys.stderr)
            grader.install()
            self.installed[grader.venv] = grader
        return grader

    def grader(self, kind: type[G], workload: str = "usual") -> G:
        if (kind, workload) not in self._prepared:
            grader = self._prepared[kind, workload] = self.install(kind)
            grader.prepare(self.folder(), WORKLOADS[workload])
        prepared: G = self._prepared[kind, workload]
        return prepared

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def target(self, wanted: str, measured: str, met: bool) -> None:
        self.targets.append((wanted, measured, "met" if met else "**missed**"))


def grade_right(grader: Grader, workload: str = "usual", memory: bool = False) -> Cost:
    """A time counts only if the work was done."""
    score, cost = grader.grade(right_submission(WORKLOADS[workload]), memory=memory)
    if score != POINTS:
        sys.exit(f"{grader.name} gave the right submission {score}, not {POINTS}.")
    return cost


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [f"| {' | '.join(map(str, row))} |" for row in [header, *rows]]
    print(f"### {title}\n", lines[0], "|---" * len(header) + "|", *lines[1:], "", sep="\n")
    sys.stdout.flush()
