"""The entry point of `grade`."""

import gc
import os
import sys

from autograder.sandbox import launch

_COMMANDS_THAT_GRADE = ("local", "build")


def main() -> None:
    os.environ.update(launch.ONE_THREAD)  # BLAS threads would double the cost of importing numpy
    if sys.argv[1:2] and sys.argv[1] in _COMMANDS_THAT_GRADE and "--help" not in sys.argv:
        launch.warm_up()  # it imports numpy on one core while we import pytest on another
    gc.set_threshold(200_000, 20, 20)  # importing makes many objects and little garbage

    from autograder.cli.app import run

    status = run()
    os._exit(status)  # tearing the interpreter down would take longer than most checks


if __name__ == "__main__":
    sys.path[:] = [path for path in sys.path if path != os.getcwd()]  # it may hold a submission
    main()
