"""Draws docs/diagnosis.svg from a real run: `python docs/draw_diagnosis.py` (Linux or macOS)."""

import contextlib
import io
import os
import pty
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from autograder.files import write_atomically

ROOT = Path(__file__).resolve().parent.parent
ARGUMENTS = ["local", "-q", "evaluation_sweep"]
COLUMNS = 92
ATTEMPT = """
def evaluation_sweep(mdp, policy, U):
    for s, a in enumerate(policy):
        U[s] = mdp.P[s, a] @ (mdp.R[s, a] + mdp.gamma * U)
    return U
"""
# rich's own template fetches a font from the web.
TEMPLATE = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px Menlo, Consolas, "DejaVu Sans Mono", monospace; }}
.{unique_id}-title {{ font: bold 18px sans-serif; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def on_a_terminal(course: Path) -> str:
    screen, terminal = pty.openpty()
    settings = {"COLUMNS": str(COLUMNS), "TERM": "xterm", "NO_COLOR": "", "PYTHONUTF8": "1"}
    command = [sys.executable, "-m", "autograder", *ARGUMENTS]
    with subprocess.Popen(command, cwd=course, stdout=terminal, env=os.environ | settings) as run:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(screen, 1 << 16):
                shown += chunk
    if run.returncode != 1:
        sys.exit(f"The run should lose points, but ended with status {run.returncode}.")
    report = shown.decode().rpartition("\x1b[2K")[2]  # what follows the erased live table
    return report.replace("\r\n", "\n").rstrip()


def main(target: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder)
        for part in ("assignments", "student"):
            shutil.copytree(ROOT / part, course / part, ignore=shutil.ignore_patterns("hidden"))
        (course / "student" / "mdp" / "policy_iteration.py").write_text(ATTEMPT)
        shown = on_a_terminal(course)
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi(shown))
    title = " ".join(["grade", *ARGUMENTS])
    svg = console.export_svg(title=title, theme=MONOKAI, code_format=TEMPLATE, unique_id="t")
    write_atomically(target, svg)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs" / "diagnosis.svg")
