"""Runs the real command, on courses and submissions that a test may change freely."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOLUTION = ROOT / "solution" / "mdp"
UV = (sys.executable, "-m", "uv", "--quiet")  # it installs in a fraction of pip's time


@dataclass
class Run:
    status: int
    output: str  # standard output, then standard error
    results: dict | None = None

    @property
    def score(self):
        return self.results["score"]

    def rows(self, function):
        return [row for row in self.results["tests"] if row["name"].startswith(f"{function}:")]

    @property
    def failing(self):
        """The functions that lost points."""
        rows = self.results["tests"]
        return {row["name"].split(":")[0] for row in rows if row["score"] < row["max_score"]}


def grade(*arguments, cwd=ROOT, env=None):
    done = subprocess.run(
        [sys.executable, "-m", "autograder", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"PYTHONUTF8": "1"} | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=500,
    )
    return Run(done.returncode, done.stdout + done.stderr)


def grade_local(scratch, *arguments, **options):
    """`grade local`, with its results.json read back from the folder `scratch`."""
    path = scratch / "results.json"
    path.unlink(missing_ok=True)
    run = grade("local", *arguments, "--json", path, **options)
    run.results = json.loads(path.read_text()) if path.exists() else None
    return run


def install(source, venv):
    """Into a new venv. Gives the folder of its programs."""
    subprocess.run([*UV, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run([*UV, "pip", "install", "--python", venv, source], check=True)
    return venv / ("Scripts" if os.name == "nt" else "bin")


def copy_course(folder):
    for part in ("assignments", "solution", "student"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def submission(folder, **additions):
    """The mdp solution, with code added to the end of the modules named."""
    folder.mkdir(parents=True, exist_ok=True)
    for module in {"policy_iteration", "q_learning", *additions}:
        source = SOLUTION / f"{module}.py"
        start = source.read_text("utf-8") if source.exists() else ""
        added = textwrap.dedent(additions.get(module, ""))
        (folder / f"{module}.py").write_text(f"{start}\n{added}\n", "utf-8")
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


ARGMAX_FOR_MAX = """
def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    future = 0.0 if terminated else Q[s_next].argmax()
    return Q[s, a] + alpha * (r + gamma * future - Q[s, a])
"""
