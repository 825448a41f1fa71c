"""The entry points of sandbox processes. They start from a fresh Python, so they hold no secret."""

import contextlib
import gc
import os
import pickle
import socket
import sys

from autograder.sandbox import worker

# Loaded here, once, so that no worker pays for them. Named by text: imports point one way.
_PUBLIC_TYPES = ("autograder.rl.mdp", "autograder.rl.worlds")


def _warm_up(preloaded: list[str]) -> None:
    for name in _PUBLIC_TYPES:
        __import__(name)
    for name in preloaded:
        with contextlib.suppress(ImportError):  # the code that needs it will say so
            __import__(name)
    gc.freeze()
    gc.enable()


def serve_one() -> None:
    """Be one worker, on standard input and output. Needs no fork, signals or rlimits."""
    reading, writing = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    _warm_up(sys.argv[1:])
    worker.serve(reading, writing, [], [])


def serve_forks() -> None:
    """Fork a confined worker for each request, and end it when asked or when the grader goes."""
    import signal

    from autograder.sandbox.confine import Confinement
    from autograder.sandbox.scratch import remove_scratch

    control = socket.socket(fileno=int(sys.argv[1]))
    _warm_up(sys.argv[2:])
    confinement = Confinement()
    scratches: dict[int, str] = {}

    def end(pid: int) -> int:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        os.kill(pid, signal.SIGKILL)  # it is not reaped yet, so the id is still ours
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        remove_scratch(scratches.pop(pid))
        return status

    try:
        while True:
            message, channels, _, _ = socket.recv_fds(control, 1 << 16, 1)
            match pickle.loads(message):
                case ("start", policy, scratch):
                    confinement.rules(policy)
                    if (pid := os.fork()) == 0:
                        try:
                            control.close()
                            os.setsid()
                            guards, exposed = confinement.apply(policy, scratch)
                            worker.serve(channels[0], channels[0], guards, exposed)
                        finally:
                            os._exit(1)
                    os.close(channels[0])
                    scratches[pid] = scratch
                    control.send(pickle.dumps(pid))
                case ("end", pid, wants_status):
                    status = end(pid)
                    if wants_status:
                        control.send(pickle.dumps(status))
    finally:
        for pid in list(scratches):
            end(pid)
        os._exit(0)
