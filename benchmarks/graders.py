"""Bellmark and its peers, each in its own venv, with the checks as its users would write them."""

import itertools
import json
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from benchmarks.measure import ENVIRONMENT, Cost, measure
from benchmarks.workload import Check, Workload, checks, source, write_course, write_files

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "b3cb54a"  # 0.1.0
_PINNED = {"torch": "torch==2.13.0"}
_IMPORTS = """\
import numpy as np
from staff import learning as right_learning, planning as right_planning
from staff.problems import problem
"""


class Grader:
    """`prepare` writes the checks once. `grade` runs them on a submission, from cold."""

    name: str
    requirements: tuple[str, ...]
    results = "results.json"

    def __init__(self, venvs: Path, package: str = "") -> None:
        """A course's `package` gets a venv of its own, so that it adds to no other's size."""
        self.venv = venvs / "+".join(filter(None, [self.name, package]))
        self._extra = [_PINNED.get(package, package)] if package else []
        self.python = self.venv / "bin" / "python"

    def install(self) -> None:
        if not self.python.exists():
            subprocess.run([sys.executable, "-m", "venv", self.venv], check=True)
        self._pip("install", *self.requirements, *self._extra)  # which also compiles the bytecode

    def _pip(self, *arguments: str) -> str:
        command = [str(self.python), "-m", "pip", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT)
        if done.returncode:
            sys.exit(f"pip failed for {self.name}:\n{done.stderr}")
        return done.stdout

    def version(self) -> str:
        return self._pip("show", self.name).split("Version: ")[1].split()[0]

    def prepare(self, folder: Path, workload: Workload) -> None:
        self.folder = folder / self.name
        staff = {f"staff/{f}": source(f) for f in ("problems.py", "planning.py", "learning.py")}
        write_files(self.folder, staff | self.suite(workload))

    def grade(self, files: dict[str, str], **options: Any) -> tuple[float | None, Cost]:
        """The score is None if there was no result."""
        with tempfile.TemporaryDirectory() as scratch:
            submission = write_files(Path(scratch, "submission"), self.as_submitted(files))
            cost = measure(self.command(submission), self.cwd(submission), **options)
            try:
                return self.score(submission / self.results), cost
            except (OSError, ValueError, KeyError, ElementTree.ParseError):
                return None, cost

    def suite(self, workload: Workload) -> dict[str, str]:
        raise NotImplementedError

    def command(self, submission: Path) -> list[Any]:
        raise NotImplementedError

    def as_submitted(self, files: dict[str, str]) -> dict[str, str]:
        return files

    def cwd(self, submission: Path) -> Path:
        return submission

    def score(self, results: Path) -> float:
        return float(sum(test.get("score", 0) for test in json.loads(results.read_text())["tests"]))


def _body(check: Check, workload: Workload, prefix: str = "{module}.") -> str:
    got = check.call.replace("{}.", prefix.format(module=check.module))
    return (
        f"    P, R, trace = problem({check.states}, {workload.steps})\n"
        f"    got = {got}\n"
        f"    expected = {check.call.format(f'right_{check.module}')}\n"
        "    np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-4)\n"
    )


class Bellmark(Grader):
    name, requirements = "bellmark", (str(ROOT),)

    @property
    def program(self) -> Path:
        return self.venv / "bin" / "grade"

    def prepare(self, folder: Path, workload: Workload) -> None:
        self.folder = write_course(folder / self.name, workload, self.python)

    def command(self, submission: Path) -> list[Any]:
        return [self.program, "local", submission, "--json", submission / self.results]

    def cwd(self, submission: Path) -> Path:
        return self.folder


class Released(Bellmark):
    name, requirements = "bellmark-0.1.0", (f"git+{ROOT.as_uri()}@{RELEASE}",)

    def version(self) -> str:
        return RELEASE


class GradescopeUtils(Grader):
    name, requirements = "gradescope-utils", ("gradescope-utils", "numpy")
    RUN = """\
import os, sys, unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

sys.path.append(os.getcwd())
suite = unittest.defaultTestLoader.discover(os.path.dirname(__file__))
with open("results.json", "w") as results:
    JSONTestRunner(visibility="visible", stream=results).run(suite)
"""

    def suite(self, workload: Workload) -> dict[str, str]:
        methods = [
            f"@weight(1)\ndef {c.name}(self):\n{_body(c, workload)}" for c in checks(workload)
        ]
        header = (
            f"import unittest\n{_IMPORTS}import learning, planning\n"
            "from gradescope_utils.autograder_utils.decorators import weight\n"
            "class TestAnswers(unittest.TestCase):\n"
        )
        tests = header + textwrap.indent("\n".join(methods), "    ")
        return {"test_answers.py": tests, "run_tests.py": self.RUN}

    def command(self, submission: Path) -> list[Any]:
        return [self.python, self.folder / "run_tests.py"]


class Pytest(Grader):
    name, requirements, results = "pytest", ("pytest", "numpy"), "results.xml"

    def suite(self, workload: Workload) -> dict[str, str]:
        tests = "\n".join(f"def {c.name}():\n{_body(c, workload)}" for c in checks(workload))
        return {"test_answers.py": f"{_IMPORTS}import learning, planning\n{tests}"}

    def command(self, submission: Path) -> list[Any]:
        return [self.python, "-m", "pytest", "-q", self.folder, f"--junitxml={self.results}"]

    def score(self, results: Path) -> float:
        """A point for each test with no failure, error or skip. An interrupted one has no name."""
        tests = ElementTree.parse(results).iter("testcase")
        return sum("name" in test.attrib and len(test) == 0 for test in tests)


class Otter(Grader):
    name, requirements = "otter-grader", ("otter-grader", "ipykernel", "numpy")

    def suite(self, workload: Workload) -> dict[str, str]:
        files = {}
        for module, group in itertools.groupby(checks(workload), lambda check: check.module):
            tests = [
                f"@test_case(points=1)\ndef {c.name}({c.function}):\n{_body(c, workload, '')}"
                for c in group
            ]
            header = (
                f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {module!r}\n"
            )
            files[f"tests/{module}.py"] = header + _IMPORTS + "\n".join(tests)
        return files

    def prepare(self, folder: Path, workload: Workload) -> None:
        super().prepare(folder, workload)
        generate = [self.venv / "bin/otter", "generate", "staff"]
        subprocess.run(generate, cwd=self.folder, check=True, capture_output=True)

    def as_submitted(self, files: dict[str, str]) -> dict[str, str]:
        return {"answers.py": "\n\n".join(files.values())}  # it takes one file

    def command(self, submission: Path) -> list[Any]:
        archive = self.folder / "autograder.zip"
        return [self.venv / "bin/otter", "run", "-a", archive, "--no-logo", "answers.py"]


GRADERS = (Bellmark, GradescopeUtils, Pytest, Otter)
