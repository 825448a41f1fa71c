"""`grade local` without its start-up: one process grades every submission that tests give it."""

import atexit
import contextlib
import functools
import json
import os
import signal
import subprocess
import sys
import tempfile
import types
from pathlib import Path

from support import Run, copy_course, edit

CPU_SECONDS = 0.5
# Leaves a Python with no more of these than it has on Windows.
WITHOUT_POSIX = """
import os, signal, socket, sys
for module, names in [
    (os, "fork forkpty register_at_fork killpg setsid geteuid getuid wait4 sched_getaffinity"),
    (signal, "SIGKILL SIGALRM SIGXCPU SIGHUP SIGCHLD SIGSTOP SIGUSR1 SIGPIPE alarm setitimer"),
    (socket, "send_fds recv_fds SOCK_SEQPACKET"),
]:
    for name in names.split():
        vars(module).pop(name, None)
sys.modules.update(resource=None, fcntl=None, termios=None, pwd=None, grp=None)
"""


def quick_course(folder):
    """A copy of the course in which an endless loop is soon given up."""
    manifest = copy_course(folder) / "assignments" / "mdp" / "assignment.yaml"
    edit(manifest, "cpu_seconds: 3,", f"cpu_seconds: {CPU_SECONDS},")
    edit(manifest, "memory_mb: 400", "memory_mb: 60")
    return folder


def grade_warm(path, *only, posix=True):
    """The public checks of the functions named, or of all. The output is on one line."""
    server = _server(posix)
    print(json.dumps([str(path), only]), file=server.stdin, flush=True)
    answer = server.stdout.readline()
    if not answer:
        _server.cache_clear()
    assert answer, "the grader died"
    status, output, results, grader_mb = json.loads(answer)
    run = Run(status, " ".join(output.split()), json.loads(results))
    run.grader_mb = grader_mb
    return run


@functools.cache
def _server(posix):
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    course = quick_course(Path(stack.enter_context(tempfile.TemporaryDirectory())))
    command = [sys.executable, __file__, str(course), "posix" if posix else "portable"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return stack.enter_context(subprocess.Popen(command, env=environment, **pipes))


def _serve(course, system):
    import psutil

    if system == "portable":
        # Both have other code for Windows. Here they need what is about to go.
        subprocess.signal = psutil.signal = types.SimpleNamespace(**vars(signal))
        exec(WITHOUT_POSIX, {})
    from autograder.cli.local import exit_status
    from autograder.cli.work import Work
    from autograder.course.layout import load_assignment
    from autograder.engine.grader import with_grader
    from autograder.reporting import results, terminal
    from autograder.sandbox import launch

    if system == "portable":
        launch._BOOT = WITHOUT_POSIX + launch._BOOT

    def answer_all(grader):
        for request in sys.stdin:
            path, only = json.loads(request)
            work = Work(grader.assignment, Path(path), only, trust=True)
            report = work.grade(grader, work.read())
            output = "\n".join(line.text for line in terminal.render(report))
            document = results.to_json(results.results(report))
            megabytes = psutil.Process().memory_info().rss / 1e6
            print(json.dumps([exit_status(report), output, document, megabytes]), flush=True)

    with_grader(load_assignment("mdp", Path(course)), answer_all, hidden=False)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
