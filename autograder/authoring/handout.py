"""The zip that students download. It is made from a list of what may go in."""

import ast
import dataclasses
import json
from importlib.metadata import requires
from importlib.util import decode_source
from pathlib import Path

from autograder import __version__
from autograder.authoring import archive, pins
from autograder.authoring.freshness import require_fresh
from autograder.authoring.stubs import make_stubs
from autograder.course.layout import MANIFEST, Assignment
from autograder.course.markers import marker_in
from autograder.course.provided import provided_files, spare_files
from autograder.course.schema import to_yaml
from autograder.engine.ported.plan import handed_out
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

[project.entry-points.pytest11]
bellmark = "autograder.pytest_plugin"

[tool.pytest.ini_options]
testpaths = ["assignments"]
addopts = "--import-mode=importlib"

[tool.hatch.build.targets.wheel]
packages = ["autograder"]
"""
_PYTHON_VERSION = """
## Python's version

Gradescope runs your code on Python {0}. If yours is newer, use nothing that {0} lacks.
"""
_INSTALLING = b"""
## Installing

With Python 3.10 or newer, in the folder that holds `student/`:

```sh
python3 -m venv .venv         # on Windows: py -m venv .venv
source .venv/bin/activate     # on Windows: .venv\\Scripts\\activate
pip install .
grade local
```
"""
_WRITTEN_BY_HAND = (".py", ".md", ".txt", ".html", ".yaml")
_TELLING_LINE = 30  # characters; a shorter line could be anyone's
_TELLING_SEED = 12  # digits


def handout(assignment: Assignment, output: Path, notebook: bool = False) -> list[str]:
    """Returns the public files that were left out for their endings."""
    archive.require_replaceable(output)
    require_fresh(assignment)
    inside, text = f"assignments/{assignment.name}", assignment.folder / "README.md"
    if not text.exists():
        raise CourseError(f"{text} is missing. Write it: it is the text that students read first.")
    stubs = make_stubs(assignment)
    public = archive.suite_files(assignment, ["public"], inside)
    own = archive.code_and_data(public)
    if assignment.manifest.ported:
        own |= {f"{inside}/public/{file}": data for file, data in handed_out(assignment).items()}
    version = _PYTHON_VERSION.format(assignment.manifest.python_version)
    readme = text.read_bytes()
    readme += _INSTALLING * (b"pip install" not in readme) + version.encode()
    own["README.md"] = own[f"{inside}/README.md"] = readme
    own[f"{inside}/{MANIFEST}"] = _public_manifest(assignment)
    own |= {f"student/{assignment.name}/{file}": stub.encode() for file, stub in stubs.items()}
    provided = provided_files(assignment)
    own |= {f"student/{assignment.name}/{file}": data for file, data in provided.items()}
    supplied = provided | spare_files(assignment)
    own |= {f"{inside}/provided/{file}": data for file, data in supplied.items()}
    if notebook:
        from autograder.authoring.notebook import starter_notebook

        starter = starter_notebook(assignment).encode()
        own[f"student/{assignment.name}/{assignment.name}.ipynb"] = starter
    _refuse_secrets(assignment, own, stubs)
    _refuse_markers(own)
    files = own | archive.engine_files() | {"pyproject.toml": _pyproject(assignment)}
    archive.write_zip(output, {f"{assignment.name}/{name}": data for name, data in files.items()})
    return [name for name in public if name not in own]


def _public_manifest(assignment: Assignment) -> bytes:
    """Without the entries that cases are drawn from, or the staff's comments."""
    written = dataclasses.asdict(assignment.manifest)
    public = {
        key: value
        for key, value in written.items()
        if not key.endswith("cases")
        and value is not None
        and (key == "packages" or value not in ([], {}))
    }
    return to_yaml(public).encode()


def _pyproject(assignment: Assignment) -> bytes:
    needed = [line for line in requires("bellmark") or [] if "extra ==" not in line]
    needed += [name for name in pins.distributions(assignment.manifest.packages) if name != "numpy"]
    return _PYPROJECT.format(
        version=__version__, dependencies=json.dumps(needed, indent=4)
    ).encode()


def _refuse_markers(files: archive.Files) -> None:
    """Only the solution's files are cut, so anywhere else a marker hides nothing."""
    for name in (name for name in files if name.lower().endswith(_WRITTEN_BY_HAND)):
        for number, line in enumerate(files[name].decode("utf-8-sig", "replace").split("\n"), 1):
            if marker := marker_in(line, markdown=name.lower().endswith(".md")):
                raise CourseError(
                    f"{name}, line {number}: `{marker}` marks something as secret, but students "
                    "would get this file whole. Take out the marker, and whatever is secret."
                )


def _refuse_secrets(assignment: Assignment, files: archive.Files, stubs: dict[str, str]) -> None:
    """A second line of defence, against a copy that someone left among the public files."""
    seed = str(Record(assignment, "hidden").about("seed") or "")
    long_lines, functions = [], []  # what was cut from each file, and from each function
    for file, stub in stubs.items():
        source, given = decode_source((assignment.solution / file).read_bytes()), _lines(stub)
        long_lines.append({line for line in _lines(source) - given if len(line) >= _TELLING_LINE})
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                cut = _lines(ast.get_source_segment(source, node) or "") - given
                if sum(map(len, cut)) >= _TELLING_LINE:
                    functions.append(cut)
    for name, content in files.items():
        text = content.decode(errors="replace")
        lines = _lines(text)
        copied = any(2 * len(cut & lines) > len(cut) for cut in long_lines)
        copied |= any(cut <= lines for cut in functions)
        if copied or (len(seed) >= _TELLING_SEED and seed in text):
            secret = "code from the solution" if copied else "the hidden seed"
            raise CourseError(f"{name} holds {secret}, and students would get it. Take it out.")


def _lines(text: str) -> set[str]:
    """Less comments, though a line that is commented out counts."""
    lines = (line.strip().lstrip("# ").partition("#")[0].strip() for line in text.splitlines())
    return {line for line in lines if line and not marker_in(line)}
