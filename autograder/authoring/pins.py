"""Exact versions of all that the Gradescope image installs."""

import json
import re
import subprocess
import sys
import tempfile
from importlib.metadata import packages_distributions
from pathlib import Path

from autograder.course.layout import Assignment
from autograder.errors import CourseError
from autograder.files import write_atomically

IMAGE = Path(__file__).parent / "image"
IMAGE_PYTHON = "3.10"
_PLATFORMS = [f"manylinux_2_{minor}_x86_64" for minor in range(35, 16, -1)] + [
    "manylinux2014_x86_64"
]


def distributions(packages: list[str]) -> list[str]:
    """What pip calls the packages that a submission imports by these names."""
    wanted = [name for name in packages if name not in sys.stdlib_module_names]
    installed = packages_distributions() if set(wanted) - {"numpy"} else {}
    return [installed.get(name, [name])[0] for name in wanted]


def requirements(assignment: Assignment) -> str:
    """The engine's pins, and the assignment's. Those are resolved once, and kept in pins.txt."""
    engine = (IMAGE / "requirements.txt").read_text("utf-8")
    extra = [d for d in distributions(assignment.manifest.packages) if _key(d) not in _pins(engine)]
    if not extra:
        return engine
    path = assignment.folder / "pins.txt"
    kept = path.read_text("utf-8-sig") if path.exists() else ""
    if not _pins(kept).keys() >= set(map(_key, extra)):
        resolved = _resolve([*extra, *_pins(engine).values(), *_pins(kept).values()], path)
        kept += "".join(f"{pin}\n" for k, pin in resolved.items() if k not in _pins(engine + kept))
        write_atomically(path, kept)
    return engine + "".join(f"{pin}\n" for pin in _pins(kept).values())


def _key(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


def _pins(text: str) -> dict[str, str]:
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    return {_key(line.partition("==")[0]): line for line in lines if "==" in line}


def _resolve(wanted: list[str], path: Path) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as target:
        options = ["--dry-run", "--quiet", "--report=-", "--ignore-installed", f"--target={target}"]
        image = [f"--python-version={IMAGE_PYTHON}", *(f"--platform={p}" for p in _PLATFORMS)]
        done = subprocess.run(
            [
                sys.executable,
                "-m",
                "pip",
                "install",
                *options,
                *image,
                "--only-binary=:all:",
                *wanted,
            ],
            capture_output=True,
            encoding="utf-8",
        )
    if done.returncode:
        reason = next(reversed(done.stderr.strip().splitlines()), "")
        raise CourseError(
            f"pip found no versions of the assignment's `packages` for Python {IMAGE_PYTHON} "
            f"({reason}). Correct their names, or write a name==version line for each in {path}."
        )
    found = (item["metadata"] for item in json.loads(done.stdout)["install"])
    return dict(sorted((_key(m["name"]), f"{m['name']}=={m['version']}") for m in found))
