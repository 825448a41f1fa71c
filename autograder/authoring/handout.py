"""The zip that students download. It is made from a list of what may go in."""

import dataclasses
import json
from importlib.metadata import requires
from pathlib import Path

import yaml

from autograder import __version__
from autograder.authoring import archive, pins
from autograder.authoring.freshness import require_fresh
from autograder.authoring.stubs import make_stubs
from autograder.course.layout import MANIFEST, Assignment
from autograder.engine.suite.record import Record
from autograder.errors import CourseError

_PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "bellmark"
version = "{version}"
requires-python = ">=3.10"
dependencies = {dependencies}

[project.scripts]
grade = "autograder.__main__:main"

[tool.hatch.build.targets.wheel]
packages = ["autograder"]
"""
_TELLING_LINE = 30  # characters; a shorter line could be anyone's
_TELLING_SEED = 12  # digits


def handout(assignment: Assignment, output: Path, notebook: bool = False) -> None:
    archive.require_replaceable(output)
    require_fresh(assignment)
    inside, text = f"assignments/{assignment.name}", assignment.folder / "README.md"
    if not text.exists():
        raise CourseError(f"{text} is missing. Write it: it is the text that students read first.")
    stubs = make_stubs(assignment)
    own = archive.suite_files(assignment, ["public"], inside)
    own["README.md"] = own[f"{inside}/README.md"] = text.read_bytes()
    own[f"{inside}/{MANIFEST}"] = _public_manifest(assignment)
    own |= {f"student/{assignment.name}/{file}": stub.encode() for file, stub in stubs.items()}
    if notebook:
        from autograder.authoring.notebook import starter_notebook

        starter = starter_notebook(assignment).encode()
        own[f"student/{assignment.name}/{assignment.name}.ipynb"] = starter
    _refuse_secrets(assignment, own, stubs)
    files = own | archive.engine_files() | {"pyproject.toml": _pyproject(assignment)}
    archive.write_zip(output, {f"{assignment.name}/{name}": data for name, data in files.items()})


def _public_manifest(assignment: Assignment) -> bytes:
    """Without the entries that cases are drawn from, or the staff's comments."""
    written = dataclasses.asdict(assignment.manifest)
    public = {
        key: value
        for key, value in written.items()
        if not key.endswith("cases") and value is not None
    }
    return yaml.safe_dump(public, sort_keys=False, allow_unicode=True).encode()


def _pyproject(assignment: Assignment) -> bytes:
    needed = [line for line in requires("bellmark") or [] if "extra ==" not in line]
    needed += [name for name in pins.distributions(assignment.manifest.packages) if name != "numpy"]
    return _PYPROJECT.format(
        version=__version__, dependencies=json.dumps(needed, indent=4)
    ).encode()


def _refuse_secrets(assignment: Assignment, files: archive.Files, stubs: dict[str, str]) -> None:
    """A second line of defence, against a copy that someone left among the public files."""

    def telling_lines(text: str) -> set[str]:
        return {line.strip() for line in text.splitlines() if len(line.strip()) >= _TELLING_LINE}

    seed = str(Record(assignment, "hidden").about("seed") or "")
    cut_out = [
        telling_lines((assignment.solution / file).read_text("utf-8-sig")) - telling_lines(stub)
        for file, stub in stubs.items()
    ]
    for name, content in files.items():
        text = content.decode(errors="replace")
        copied = any(2 * len(lines & telling_lines(text)) > len(lines) for lines in cut_out)
        if copied or (len(seed) >= _TELLING_SEED and seed in text):
            secret = "code from the solution" if copied else "the hidden seed"
            raise CourseError(f"{name} holds {secret}, and students would get it. Take it out.")
