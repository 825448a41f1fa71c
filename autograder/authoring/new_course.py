"""Starts a course, or an assignment in one. Each is made aside, and moved in once it is whole."""

import contextlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from string import Template

import psutil

from autograder import __version__
from autograder.authoring.porting.importing import port
from autograder.authoring.porting.sorting import Source
from autograder.authoring.regen import fresh_seed, regenerate
from autograder.authoring.scaffold import ASSIGNMENT_FILES, COURSE_FILES
from autograder.course.layout import (
    PACKAGE,
    PACKAGED_COURSE,
    assignment_names,
    current_name,
    load_assignment,
)
from autograder.course.manifest import FORMAT
from autograder.course.versions import MADE_BY
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.parallel import Progress, no_progress

PARTS = ("solution", "student", "assignments")  # the last makes it a course, so it moves last
_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,39}", re.ASCII)
# Windows keeps most of these for devices.
_RESERVED = re.compile(r"public|hidden|con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_STAGE = re.compile(r"\.bellmark-(?:(\d{1,9})-)?\w{8}")  # with its maker's process id


def start_course(
    folder: Path, first: str | None, certify: bool, progress: Progress, source: Source | None = None
) -> list[str]:
    """With the shipped assignments, or else only a new one named `first`, perhaps from `source`.

    Returns the assignments whose fresh hidden cases were not certified.
    """
    if first is not None:
        _require_name(first)
    uncertified = []
    with _staged(folder, PARTS, "Choose another folder") as stage:
        if first is not None:
            port(stage, first, source) if source else _scaffold(stage, first)
            _make_current(stage, first)
        else:
            _copy_shipped(stage)
            for name in assignment_names(stage):
                if not _draw_hidden(stage, name, certify, progress):
                    uncertified.append(name)
        write_atomically(stage / MADE_BY, f"{__version__}\n")
    for file, text in COURSE_FILES.items():
        if not _is_taken(folder / file):
            write_atomically(folder / file, text)
    return uncertified


def start_assignment(course: Path, name: str, source: Source | None = None) -> None:
    _require_name(name)
    current = current_name(course)
    paths = tuple(f"{part}/{name}" for part in PARTS)
    with _staged(course, paths, "Choose another name") as stage:
        port(stage, name, source) if source else _scaffold(stage, name)
    if current and not current_name(course):  # it was current only by being the only one
        _make_current(course, current)


def _require_name(name: str) -> None:
    if _RESERVED.fullmatch(name):
        raise UsageError(f"The name {name} is reserved. Choose another, such as hw1.")
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name[:60]!r} cannot name an assignment. Use up to 40 letters (a to z), digits, "
            "hyphens and underscores, beginning with a letter or digit, such as hw1."
        )


def _is_taken(path: Path) -> bool:
    """In any letter case, since the course may move to a system that ignores it."""
    siblings = path.parent.iterdir() if path.parent.is_dir() else ()
    return any(sibling.name.lower() == path.name.lower() for sibling in siblings)


@contextlib.contextmanager
def _staged(folder: Path, paths: tuple[str, ...], remedy: str) -> Iterator[Path]:
    """An empty course, whose `paths` move into `folder` if all goes well."""

    def require_room() -> None:
        for path in paths:
            if _is_taken(folder / path):
                raise UsageError(f"{folder / path} exists, and is never overwritten. {remedy}.")

    try:
        _clear_abandoned(folder)
        require_room()
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".bellmark-{os.getpid()}-", dir=folder) as stage:
            yield Path(stage).resolve()
            require_room()
            for path in paths:
                (folder / path).parent.mkdir(exist_ok=True)
                Path(stage, path).rename(folder / path)
    except OSError as error:
        reason = "it is a file" if folder.is_file() else error.strerror
        raise UsageError(f"Cannot write in {folder}: {reason}. Choose another folder.") from error


def _clear_abandoned(folder: Path) -> None:
    """A run that was killed leaves its stage behind, with solutions in it."""
    for path in folder.glob(".bellmark-*"):
        stage = _STAGE.fullmatch(path.name)
        if not (stage and path.is_dir() and set(os.listdir(path)) <= set(PARTS)):
            continue  # not ours
        if not (stage[1] and _is_running(int(stage[1]), since=path.stat().st_mtime)):
            shutil.rmtree(path)


def _is_running(pid: int, since: float) -> bool:
    try:
        process = psutil.Process(pid)
        is_newer = process.create_time() > since + 5  # then it has only been given the same id
        return not is_newer and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _scaffold(stage: Path, name: str) -> None:
    for path, text in ASSIGNMENT_FILES.items():
        path, text = (Template(part).substitute(name=name) for part in (path, text))
        write_atomically(stage / path, text)
    regenerate(load_assignment(name, stage), {}, no_progress, certify=False)


def _make_current(course: Path, name: str) -> None:
    settings = f"format: {FORMAT}\ncurrent: {json.dumps(name)}\n"
    write_atomically(course / "assignments" / "course.yaml", settings)


def _copy_shipped(stage: Path) -> None:
    homes = (PACKAGED_COURSE, PACKAGE.parent)  # a wheel's, and an editable install's
    shipped = next((home for home in homes if all((home / p).is_dir() for p in PARTS)), None)
    if shipped is None:
        raise UsageError(
            "This copy of Bellmark is a student's, and holds no solutions to start a course from. "
            "Install Bellmark from its repository, or start afresh with --new NAME."
        )

    def left_out(folder: str, names: list[str]) -> list[str]:
        # Everyone who has Bellmark has seen these hidden cases.
        return ["__pycache__", *(["recorded.jsonl"] if Path(folder).name == "hidden" else [])]

    for part in PARTS:
        shutil.copytree(
            shipped / part, stage / part, ignore=left_out, copy_function=shutil.copyfile
        )


def _draw_hidden(stage: Path, name: str, certify: bool, progress: Progress) -> bool:
    """Whether the cases were certified. If not, the course still gets some."""

    def named(task: str, done: int, total: int) -> None:
        progress(f"{task} {name}", done, total)

    assignment = load_assignment(name, stage)
    if certify and not regenerate(assignment, {"hidden": fresh_seed()}, named).misses:
        return True
    regenerate(assignment, {"hidden": fresh_seed()}, named, certify=False)
    return False
