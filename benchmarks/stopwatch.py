"""Runs `grade`, and adds up the CPU time that goes to student code and to replaying it.

    python benchmarks/stopwatch.py FOLDER [--forget] batch ...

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
    """In a fork server. Only the graded functions are timed, not the import of their file."""
    from autograder.sandbox import calling, worker

    stopwatch, run, walk_stack = Stopwatch(folder, "student"), calling._run, worker.walk_stack

    def timed_run(function, calls, copied):
        calls = list(calls)  # copying the arguments is the grader's work
        with stopwatch:
            return run(function, calls, copied)

    def walk_hung_stack(frame):
        stopwatch.__exit__()
        return walk_stack(frame)

    calling._run, worker.walk_stack = timed_run, walk_hung_stack


def time_replay(folder: str) -> None:
    """In the grader: the reference's run over a submission's own steps."""
    from autograder.engine.suite.reference import Reference

    answer = Reference.__call__
    stopwatch_of = functools.cache(lambda pid: Stopwatch(folder, "replay"))  # one for each fork

    def timed_answer(reference, question):
        if not question.live:
            return answer(reference, question)
        with stopwatch_of(os.getpid()):
            return answer(reference, question)

    Reference.__call__ = timed_answer


def forget_verdicts() -> None:
    """As if no two submissions ever gave the same answer."""
    from autograder.engine.recent import Recent

    Recent.keep = lambda _, key, value: value


def main() -> None:
    from autograder.__main__ import main as grade
    from autograder.sandbox import launch

    folder = sys.argv.pop(1)
    os.environ.update(launch.ONE_THREAD)
    time_replay(folder)
    if sys.argv[1] == "--forget":
        del sys.argv[1]
        forget_verdicts()
    setting_up = f"exec(open({__file__!r}).read(), ours := dict(__name__='stopwatch'))\n"
    setting_up += f"ours['time_student_code']({folder!r})\n"
    launch._BOOT = launch._BOOT.replace("server.{entry}", setting_up + "server.{entry}")
    grade()


if __name__ == "__main__":
    main()
