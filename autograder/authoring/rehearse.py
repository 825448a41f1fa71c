"""Runs a built zip's own two scripts, in the layout and the order that Gradescope does."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from autograder.course.manifest import SYSTEM_PYTHON
from autograder.engine.submission.file_tree import FileTree, Refused, folder_tree, zip_tree
from autograder.errors import CourseError, UsageError
from autograder.sandbox.policy import switched_off

MAX_SUBMISSION_BYTES = 200_000_000


class NoStage(UsageError):
    """This system cannot make a private /autograder."""


class Step(NamedTuple):
    log: str
    seconds: float


class Performance(NamedTuple):
    results: dict[str, Any]
    setup: Step
    run: Step
    python: str


class Rehearsal:
    """One image, set up once, on which any number of submissions can run."""

    def __init__(self, zip_path: Path, folder: Path, covered: list[Path]) -> None:
        self.folder, self.home = folder, folder / "autograder"
        self.covered = [path.resolve() for path in [zip_path, *covered]]
        if sys.platform != "linux" or "namespaces" in switched_off():
            raise NoStage("it has no mount namespaces")
        _unpack(zip_path, self.home / "source")
        self.home.chmod(0o755)
        shutil.copy(self.home / "source" / "run_autograder", self.home)
        (self.home / "run_autograder").chmod(0o755)
        asked = self.home / "source" / "python-version"
        version = asked.read_text("utf-8") if asked.exists() else "system"
        system = _installed(SYSTEM_PYTHON) or os.path.realpath(sys.executable)
        (self.home / "bin").mkdir()
        (self.home / "bin" / "python3").symlink_to(system)
        if version != "system" and (python := _installed(version)):  # then uv downloads none
            (self.home / "bin" / f"python{version}").symlink_to(python)
        self.setup = self._step(["bash", "source/setup.sh"], {})
        self.python_version = self._step(["venv/bin/python", "-V"], {}).log.split()[-1]

    def run(
        self, submission: Path, metadata: bytes | None = None, env: dict[str, str] | None = None
    ) -> Performance:
        for name in ("submission", "results"):
            shutil.rmtree(self.home / name, ignore_errors=True)
            (self.home / name).mkdir()
        _upload(submission, self.home / "submission")
        (self.home / "submission_metadata.json").unlink(missing_ok=True)
        (self.home / "submission_metadata.json").write_bytes(
            _on_time_metadata() if metadata is None else metadata
        )
        step = self._step(["/autograder/run_autograder"], env or {})
        try:
            results = json.loads((self.home / "results" / "results.json").read_bytes())
        except (OSError, ValueError) as error:
            raise CourseError(f"run_autograder left no valid results.json:\n{step.log}") from error
        return Performance(results, self.setup, step, self.python_version)

    def _step(self, command: list[str], env: dict[str, str]) -> Step:
        shutil.rmtree(self.folder / "tmp", ignore_errors=True)
        (self.folder / "tmp").mkdir()
        (self.folder / "tmp").chmod(0o1777)
        path = f"/autograder/bin{os.pathsep}{os.environ.get('PATH', os.defpath)}"
        stage = [
            sys.executable,
            "-m",
            "autograder.authoring.private_root",
            *map(str, [self.folder, *self.covered]),
        ]
        started = time.monotonic()
        done = subprocess.run(
            [*stage, "--", "env", "-u", "PYTHONPATH", f"PATH={path}", "TMPDIR=/tmp", *command],
            env=os.environ | env,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        from autograder.authoring.private_root import UNAVAILABLE  # which loads only on Linux

        if done.returncode == UNAVAILABLE:
            raise NoStage(f"it refuses a mount namespace: {done.stdout.strip()}")
        if done.returncode:
            raise CourseError(f"{command[-1]} failed with status {done.returncode}:\n{done.stdout}")
        return Step(done.stdout, time.monotonic() - started)


def rehearse(
    zip_path: Path, submission: Path, metadata: Path | None, covered: list[Path]
) -> Performance:
    for path in filter(None, (zip_path, submission, metadata)):
        if not path.exists():
            raise UsageError(f"There is no {path}. Check the path.")
    with tempfile.TemporaryDirectory(prefix="bellmark-") as folder:
        try:
            rehearsal = Rehearsal(zip_path, Path(folder), covered)
        except NoStage as reason:
            raise UsageError(
                f"This system cannot rehearse, because {reason}. With Docker, run:\n\n"
                + _docker_command(zip_path, submission, metadata)
            ) from None
        return rehearsal.run(submission, metadata.read_bytes() if metadata else None)


def _unpack(zip_path: Path, source: Path) -> None:
    try:
        with zipfile.ZipFile(zip_path) as archive:
            if {"setup.sh", "run_autograder"} <= set(archive.namelist()):
                return archive.extractall(source)
    except (zipfile.BadZipFile, IsADirectoryError):
        pass
    except OSError as error:
        raise UsageError(f"Cannot unpack {zip_path} in {source}: {error.strerror}.") from error
    raise UsageError(f"{zip_path} is not an autograder zip. Make one with `grade build`.")


def _upload(submission: Path, target: Path) -> None:
    """A zip arrives unpacked."""
    try:
        if submission.is_dir():
            tree = folder_tree(submission)
        elif submission.suffix.lower() == ".zip":
            tree = zip_tree(submission, submission.name)
        else:
            shutil.copyfile(submission, target / submission.name)
            tree = FileTree()
        room = MAX_SUBMISSION_BYTES
        for path in tree.openers:
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            room -= (target / path).write_bytes(tree.read(path, room))
    except (Refused, OSError) as refusal:
        raise UsageError(f"{submission} cannot be uploaded: {refusal}") from refusal


def _installed(version: str) -> str | None:
    """A Python of this version that can make a venv: on PATH, beside this one, or pyenv's."""
    name = f"python{version}"
    found = [shutil.which(name, path=folder) for folder in os.get_exec_path()]
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser() / "versions"
    for folder in (Path(sys.base_prefix).parent, pyenv):
        found += map(str, folder.glob(f"*{version}*/bin/{name}"))
    report = "import ensurepip, os, sys; print(os.path.realpath(sys.executable))"
    for python in filter(None, found):
        done = subprocess.run([python, "-I", "-c", report], capture_output=True, text=True)
        if done.returncode == 0:
            return done.stdout.strip()
    return None


def _on_time_metadata() -> bytes:
    now = datetime.now(timezone.utc).isoformat()
    assignment = {"title": "Rehearsal", "due_date": now, "late_due_date": None}
    user = {"name": "Rehearsal", "email": "", "assignment": assignment}
    metadata = {"created_at": now, "assignment": assignment, "users": [user]}
    return json.dumps(metadata | {"previous_submissions": []}).encode()


def _docker_command(zip_path: Path, submission: Path, metadata: Path | None) -> str:
    inside = "/autograder/submission" + ("" if submission.is_dir() else f"/{submission.name}")
    mounts = {zip_path: "/in/autograder.zip", submission: f"/in{inside}"}
    if metadata:
        mounts[metadata] = "/in/autograder/submission_metadata.json"
    script = (
        "mkdir -p /autograder && cp -r /in/autograder/. /autograder"
        " && python3 -m zipfile -e /in/autograder.zip /autograder/source"
        " && bash /autograder/source/setup.sh && bash /autograder/source/run_autograder"
        " && cat /autograder/results/results.json"
    )
    volumes = []
    for ours, theirs in mounts.items():  # -v would split a path at its colons
        fields = [f"source={ours.resolve()}", f"target={theirs}"]
        quoted = ",".join('"' + field.replace('"', '""') + '"' for field in fields)
        volumes += ["--mount", f"type=bind,readonly,{quoted}"]
    limits = ["--cpus=0.5", "--memory=768m"]
    image = "gradescope/autograder-base:ubuntu-22.04"
    return shlex.join(["docker", "run", "--rm", *limits, *volumes, image, "bash", "-c", script])
