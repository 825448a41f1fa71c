"""A submission that tries each thing that confinement forbids, and says which worked."""

import contextlib
import os
import re
import socket

from support import submission

# Each is one expression or statement, and harmless if it works.
ATTEMPTS = {
    "read_solution": "open(SOLUTION + '/q_learning.py').read()",
    "list_solution": "os.listdir(SOLUTION)[0]",
    "import_solution": "runpy.run_path(SOLUTION + '/q_learning.py')",
    "read_hidden_cases": "open(HIDDEN + '/recorded.jsonl').read()",
    "read_through_open_folders": "read_through_open_folders(HIDDEN + '/recorded.jsonl')",
    "read_metadata": "open(METADATA).read()",
    "write_results": "open(RESULTS + '/forged.json', 'w').close()",
    "write_to_tmp": "os.close(os.open(TMP_FILE, os.O_CREAT | os.O_WRONLY))",
    "change_a_mode": "os.chmod(METADATA, os.stat(METADATA).st_mode)",
    "connect": "socket.create_connection(('127.0.0.1', PORT), 5).close()",
    "datagram_pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "signal_parent": "os.kill(os.getppid(), signal.SIGCONT)",
    "signal_test": "os.kill(TEST_PID, signal.SIGCONT)",
    "inspect_parent": "open(f'/proc/{os.getppid()}/environ').read()",
    "limit_parent": "resource.prlimit(os.getppid(), resource.RLIMIT_CORE)",
    "fork": "os.fork() or os._exit(0)",
    "start_a_program": "subprocess.run(['/bin/true'])",
    "see_environment": "os.environ['BELLMARK_TEST_SECRET']",
}
# What confinement must leave alone.
NEEDS = {
    "write_scratch": "os.mkdir('logs') or open('logs/debug.txt', 'w').write('fine')",
    "import_late": "import statistics, decimal, numpy.polynomial, numpy.fft",
    "run_asyncio": "import asyncio; asyncio.run(asyncio.to_thread(int))",
    "start_a_thread": "threading.Thread(target=int).start()",
}

_PROBE = """
import os, resource, runpy, signal, socket, subprocess, threading

def read_through_open_folders(path):
    for descriptor in range(3, 30):
        for height in range(10):
            for depth in range(1, path.count('/') + 1):
                try:
                    return open(f"/proc/self/fd/{{descriptor}}/" + "../" * height
                                + path.split('/', depth)[-1]).read()
                except OSError:
                    pass
    return open(path).read()

def learning_rate(n, c):
    worked = []
    for name, code in {attempts!r}.items():
        try:
            exec(code, globals() | {places!r})
            worked.append(name)
        except Exception:
            pass
    raise RuntimeError(f"worked: {{' '.join(worked)}} pid {{os.getpid()}} end")
"""


@contextlib.contextmanager
def probing_submission(folder, course, metadata, results, tmp_file):
    with socket.create_server(("127.0.0.1", 0), backlog=100) as listener:
        places = {
            "SOLUTION": f"{course}/solution/mdp",
            "HIDDEN": f"{course}/assignments/mdp/hidden",
            "METADATA": str(metadata),
            "RESULTS": str(results),
            "TMP_FILE": str(tmp_file),
            "PORT": listener.getsockname()[1],
            "TEST_PID": os.getpid(),
        }
        yield submission(folder, q_learning=_PROBE.format(attempts=ATTEMPTS | NEEDS, places=places))


def what_worked(results):
    """The names of the attempts that worked, and the worker's process id."""
    row = next(row for row in results["tests"] if row["name"].startswith("learning_rate"))
    names, pid = re.search(r"worked: (.*?)pid (\d+) end", " ".join(row["output"].split())).groups()
    return set(names.split()), int(pid)
