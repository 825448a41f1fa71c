"""Starting and ending workers: by a fork server on Linux, and one Python each elsewhere.

This module is light to import, so that the server can warm up while the grader does.
"""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from importlib.util import find_spec
from typing import IO, Any, NamedTuple

import autograder
from autograder.sandbox.policy import Policy, switched_off
from autograder.sandbox.scratch import new_scratch, remove_scratch

ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_INHERITED = ("SYSTEMROOT", "PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE")

# Imports the package by its file, so that the folder around it (a course) is on no path.
_BOOT = """
import gc, sys
gc.disable()
sys.path[:] = [path for path in sys.path if path] + {libraries!r}
from importlib.util import module_from_spec, spec_from_file_location
spec = spec_from_file_location("autograder", {package!r})
sys.modules["autograder"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["autograder"])
from autograder.sandbox import server
server.{entry}()
"""


class Process(NamedTuple):
    channel: socket.socket
    scratch: str
    end: Callable[[bool], int | None]  # gives the exit status, if asked to wait for it


def _start_python(entry: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    libraries = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    if (numpy := find_spec("numpy")) and numpy.origin:
        libraries.insert(0, os.path.dirname(os.path.dirname(numpy.origin)))
    boot = _BOOT.format(libraries=libraries, package=autograder.__file__, entry=entry)
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment |= ONE_THREAD | {
        "PYTHONHASHSEED": "0",
        "PYTHONBREAKPOINT": "0",
        "PYTHONUTF8": "1",
        "MALLOC_ARENA_MAX": "1",  # or each thread's arena counts against the memory limit
        "MPLBACKEND": "agg",
    }
    return subprocess.Popen(
        [sys.executable, "-S", "-c", boot, *arguments],
        env=environment,
        stderr=subprocess.DEVNULL,
        **options,
    )


class ForkServer:
    def __init__(self, preloaded: tuple[str, ...]) -> None:
        self.owner = os.getpid()
        self._lock = threading.Lock()
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = _start_python(
                "serve_forks",
                str(theirs.fileno()),
                *preloaded,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )

    def start(self, policy: Policy, scratch: str) -> Process:
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self._ask(("start", policy, scratch), True, theirs.fileno())
        return Process(ours, scratch, lambda wait: self._ask(("end", pid, wait), wait))

    def _ask(self, request: tuple[Any, ...], wait: bool, *channels: int) -> Any:
        with self._lock:
            socket.send_fds(self._control, [pickle.dumps(request)], channels)
            return pickle.loads(self._control.recv(1 << 10)) if wait else None


def _spawn(preloaded: tuple[str, ...], scratch: str) -> Process:

    child = _start_python(
        "serve_one", *preloaded, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=scratch
    )
    assert child.stdin and child.stdout
    # Windows can wait with a timeout on a socket but not on a pipe, so threads join the two.
    ours, bridge = socket.socketpair()

    def send_requests(pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while chunk := bridge.recv(1 << 16):
                pipe.write(chunk)
                pipe.flush()

    def pass_replies(pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe, bridge:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                bridge.sendall(chunk)
            bridge.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=send_requests, args=[child.stdin], daemon=True).start()
    threading.Thread(target=pass_replies, args=[child.stdout], daemon=True).start()

    def end(wait: bool) -> int:
        import psutil

        with contextlib.suppress(psutil.Error):
            for descendant in psutil.Process(child.pid).children(recursive=True):
                descendant.kill()
        child.kill()
        status = child.wait()
        remove_scratch(scratch)
        return status

    return Process(ours, scratch, end)


_servers: dict[tuple[str, ...], ForkServer] = {}


def warm_up(preloaded: tuple[str, ...] = ()) -> ForkServer | None:
    """This process's fork server, where there can be one. Returns before it is ready."""
    if sys.platform != "linux" or not hasattr(os, "fork") or "fork" in switched_off():
        return None
    server = _servers.get(preloaded)
    if server is None or server.owner != os.getpid() or server.process.poll() is not None:
        server = _servers[preloaded] = ForkServer(preloaded)
    return server


def start(policy: Policy, files: dict[str, bytes]) -> Process:
    server, scratch = warm_up(policy.preloaded), new_scratch(files)
    return server.start(policy, scratch) if server else _spawn(policy.preloaded, scratch)
