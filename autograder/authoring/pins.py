"""Exact versions of all that the Gradescope image installs."""

import re
import subprocess
import sys
import tempfile
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.markers import Marker
from packaging.utils import canonicalize_name, parse_wheel_filename

from autograder import __version__
from autograder.course.layout import Assignment
from autograder.errors import CourseError
from autograder.files import write_atomically

IMAGE = Path(__file__).parent / "image"
_STAMP = "# Checked for"
_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": "x86_64"}
_PLATFORMS = [f"manylinux_2_{minor}_x86_64" for minor in range(35, 16, -1)] + [
    "manylinux2014_x86_64"
]


def distributions(packages: list[str]) -> list[str]:
    """What pip calls the packages that a submission imports by these names."""
    wanted = [name for name in packages if name not in sys.stdlib_module_names and "." not in name]
    installed = packages_distributions() if set(wanted) - {"numpy"} else {}
    return [installed.get(name, [name])[0] for name in wanted]


def requirements(assignment: Assignment) -> str:
    """The engine's pins, and the assignment's. Those are resolved once, and kept in pins.txt."""
    python, path = assignment.manifest.python_version, assignment.folder / "pins.txt"
    kept = path.read_text("utf-8-sig") if path.exists() else ""
    engine, own = (
        _pins((IMAGE / "requirements.txt").read_text("utf-8"), python),
        _pins(kept, python),
    )
    pins = engine | own
    needed = map(canonicalize_name, distributions(assignment.manifest.packages))
    unpinned = [name for name in needed if name not in pins]
    stamp = f"{_STAMP} Python {python} and Bellmark {__version__}"
    if unpinned or (own and stamp not in kept.splitlines()):
        beside = [pin for key, pin in engine.items() if key not in own]
        try:
            resolved = _resolve([*unpinned, *own.values()], beside, python)
        except subprocess.CalledProcessError as error:
            reasons = [line for line in error.stderr.splitlines() if not line.startswith("WARN")][
                :3
            ]
            remedy = "Delete that file to choose anew" if kept else "Correct `packages`"
            raise CourseError(
                f"pip found no versions for {path} that work on Python {python}:\n"
                + "".join(f"  {line[:200]}\n" for line in reasons)
                + f"{remedy}. To do without pip, write there the line `{stamp}`, "
                "and a name==version line for each package."
            ) from error
        added = {key: pin for key, pin in resolved.items() if key not in pins}
        lines = [line for line in kept.splitlines() if not line.startswith(_STAMP)]
        write_atomically(path, "\n".join([stamp, *lines, *added.values(), ""]))
        pins |= added
    return "\n".join([f"# For Python {python}.", *pins.values(), ""])


def _pins(text: str, python: str) -> dict[str, str]:
    """The lines that apply on Gradescope, by package."""
    image = {"python_version": python, "python_full_version": f"{python}.0"} | _LINUX
    pins: dict[str, str] = {}
    for line in text.splitlines():
        pin, _, condition = map(str.strip, line.partition("#")[0].partition(";"))
        if pin and (not condition or Marker(condition).evaluate(image)):
            pins[canonicalize_name(re.split(r"[\s\[<>=!~@]", pin)[0])] = pin
    return pins


def _resolve(wanted: list[str], beside: list[str], python: str) -> dict[str, str]:
    """A dry run of `pip install` would refuse what needs a newer Python than the running one."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "beside.txt").write_text("\n".join(beside), "utf-8")
        options = ["--quiet", "--only-binary=:all:", "--constraint=beside.txt"]
        image = [f"--python-version={python}", *(f"--platform={p}" for p in _PLATFORMS)]
        command = [sys.executable, "-m", "pip", "download", *options, *image, *wanted]
        subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True)
        wheels = [parse_wheel_filename(path.name) for path in sorted(Path(folder).glob("*.whl"))]
    return {name: f"{name}=={version}" for name, version, *_ in wheels}
