"""Answers calls from the solution, in the grader itself, with results like a worker's."""

import contextlib
import functools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.engine.calls.cpu_limit import TooSlow, cpu_limit
from autograder.engine.calls.result import Raised, Result, Returned
from autograder.engine.suite.expect import NoAnswer
from autograder.errors import CourseError, UsageError
from autograder.sandbox.call import Call
from autograder.sandbox.codecs import Reader, Writer
from autograder.sandbox.objects import SCRIPT, Missing, Objects
from autograder.sandbox.script import Streams, run_script
from autograder.sandbox.stand_in import Home

if TYPE_CHECKING:
    from autograder.engine.suite.solution import Solution

_ORACLE = 10  # time limits that one may take, as it may call the solution many times


@contextlib.contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """As a worker does in the submission's folder, so that `open("data.csv")` works alike."""
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


class InProcess:
    """As the reference, each run of calls has objects of its own. As the student, all share."""

    def __init__(self, solution: "Solution", home: Home) -> None:
        self._solution, self._home, self._is_reference = solution, home, home.name == "reference"
        self._objects = Objects(self._find)
        self._last = ""

    def __call__(self, call: Call) -> Result:
        if self._is_reference:
            self._catch_up(call)
            self._last = call.identity
        return self._answer(call)

    def _catch_up(self, call: Call) -> None:
        """The calls before this one may have been answered from the record."""
        if not (call.after and call.after.identity == self._last):
            self._objects, earlier = Objects(self._find), [call]
            while before := earlier[-1].after:
                earlier.append(before)
            for before in reversed(earlier[1:]):
                self._answer(before)

    def _find(self, name: str) -> Any:
        return self._script if name == SCRIPT else getattr(self._solution, name)

    def _answer(self, call: Call) -> Result:
        manifest, folder = self._solution.assignment.manifest, self._solution.assignment.solution
        seconds = manifest.limits.cpu_seconds * (
            1 if call.target in manifest.functions else _ORACLE
        )
        writer, reader = Writer(self._objects), Reader(self._home)
        writer.is_staffs = reader.is_staffs = self._is_reference
        if call.target[0] not in ".:":
            self._find(call.target)  # importing its packages is no part of the call
        try:
            # A mistake may well diverge.
            with working_in(folder), cpu_limit(seconds), np.errstate(all="ignore"):
                answer = self._objects.perform(call, call.lent.__getitem__, [])
            value, logs = reader.read(writer.write(list(answer)))
        except (TooSlow, subprocess.TimeoutExpired):
            return Raised(
                CourseError(
                    f"{call.target.lstrip('.:')} in {self._solution.assignment.solution} did not "
                    f"finish within {seconds:g} s of CPU time. Mend its loop, use smaller cases, "
                    "or raise limits.cpu_seconds."
                )
            )
        except Missing:
            return Raised(CourseError("A check uses an object of an earlier case. Make it anew."))
        except (NoAnswer, UsageError) as error:
            return Raised(error)
        except (Exception, SystemExit) as error:
            if type(like := reader.read(writer.write(error))) is type(error):
                like = error  # with its traceback
            like.__cause__ = like.__cause__ if like is error else error
            return Raised(like, "error", f"It raised {error!r}")
        return Returned(value, logs, objects=reader.numbers)

    def _script(self, file: str, arguments: list[str], stdin: str, files: dict[str, str]) -> Any:
        def start(folder: str, streams: Streams) -> int:
            return subprocess.run(
                [sys.executable, "-B", "-Xutf8", os.path.join(folder, file), *arguments],
                cwd=folder, stdin=streams[0], stdout=streams[1], stderr=streams[2],
                timeout=30 * self._solution.assignment.manifest.limits.cpu_seconds,
            ).returncode  # fmt: skip

        with tempfile.TemporaryDirectory(prefix="bellmark-") as folder:
            self._solution.write_to(Path(folder))
            return run_script(functools.partial(start, folder), Path(folder), stdin, files)
