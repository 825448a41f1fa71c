"""Runs `grade`, and adds up the CPU time that goes to student code and to replaying it.

    python benchmarks/stopwatch.py FOLDER batch ...

Each process keeps its sum in a mapped file in FOLDER, since a confined worker can open none.
The stopwatches' own cost falls to the grader.
"""

import functools
import mmap
import os
import struct
import sys
from pathlib import Path
from time import process_time

_SECONDS = struct.Struct("d")


class Stopwatch:
    def __init__(self, folder: str, name: str) -> None:
        with Path(folder, f"{name}-{os.getpid()}").open("w+b") as file:
            file.truncate(_SECONDS.size)
            self.total = memoryview(mmap.mmap(file.fileno(), 0)).cast("d")
        self.started: float | None = None

    def __enter__(self) -> None:
        self.started = process_time()

    def __exit__(self, *_: object) -> None:
        if self.started is not None:
            self.total[0] += process_time() - self.started
        self.started = None


def seconds(folder: Path, name: str) -> float:
    return sum(_SECONDS.unpack(path.read_bytes())[0] for path in folder.glob(f"{name}-*"))


def time_student_code(folder: str) -> None:
    """In a fork server. The graded functions are timed, with the copying of their arguments."""
    from autograder.sandbox import call, worker

    stopwatch, walk_stack = Stopwatch(folder, "student"), worker.walk_stack
    perform = call.Call.perform

    def timed_perform(self, *arguments):
        with stopwatch:
            return perform(self, *arguments)

    def walk_hung_stack(frame):
        stopwatch.__exit__()
        return walk_stack(frame)

    call.Call.perform, worker.walk_stack = timed_perform, walk_hung_stack


def time_replay(folder: str) -> None:
    """In the grader: the reference's run over a submission's own steps."""
    from autograder.engine.suite.reference import Reference

    answer = Reference.__call__
    stopwatch_of = functools.cache(lambda pid: Stopwatch(folder, "replay"))  # one for each fork

    def timed_answer(reference, call):
        if not call.live:
            return answer(reference, call)
        with stopwatch_of(os.getpid()):
            return answer(reference, call)

    Reference.__call__ = timed_answer


def main() -> None:
    from autograder.__main__ import main as grade
    from autograder.sandbox import launch

    folder = sys.argv.pop(1)
    os.environ.update(launch.ONE_THREAD)
    time_replay(folder)
    setting_up = f"exec(open({__file__!r}).read(), ours := dict(__name__='stopwatch'))\n"
    setting_up += f"ours['time_student_code']({folder!r})\n"
    launch._BOOT = launch._BOOT.replace("server.{entry}", setting_up + "server.{entry}")
    grade()


if __name__ == "__main__":
    main()
