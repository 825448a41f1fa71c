"""The starter notebook: the handout's text, a cell for each stub, and a cell that checks them."""

import ast
import json
from collections.abc import Iterator
from typing import Any

from autograder.authoring.stubs import make_stubs
from autograder.course.cutting import YOUR_CODE
from autograder.course.layout import Assignment
from autograder.engine.text import listing
from autograder.errors import CourseError

_HOW_TO_WORK = """\
## Working in this notebook

Write each function in its cell, and run the cell. The last cell grades what you have run so far.
Add as many cells for experiments as you like: one that fails or never ends costs no points.
When you are done, submit this notebook in place of the `.py` files.

**In Colab,** first upload the handout's zip in the Files pane. The next cell installs the grader
from it. Elsewhere that cell does nothing: start Jupyter from the Python that has the handout
installed."""

_COLAB_SETUP = """\
import sys

if "google.colab" in sys.modules:
    from pathlib import Path

    !unzip -qn "/content/*.zip" -d /content/handout
    handout = next(Path("/content/handout").rglob("pyproject.toml"), None)
    assert handout, "Upload the handout's zip in the Files pane, then run this cell again."
    %pip install -q "{handout.parent}"
    %cd "{handout.parent}\""""

_CHECK = """\
## Check your work

Run this cell as often as you like. For one function alone: `check("{name}", "{function}")`."""


def starter_notebook(assignment: Assignment) -> str:
    """The text of the .ipynb file."""
    handout = assignment.folder / "README.md"
    title = f"# {assignment.manifest.title}"
    stubs = make_stubs(assignment)
    apart = [
        file
        for file, names in assignment.manifest.files.items()
        if names == [file] or not (names or YOUR_CODE in stubs[file])
    ]
    has_files = apart or assignment.manifest.provided
    also = [f for f in assignment.manifest.functions if f in apart] + assignment.manifest.collected
    aside = (
        f"\n\n**Also submit** {listing(also)}, for which there are no cells here." if also else ""
    )
    cells = [
        ("markdown", handout.read_text("utf-8-sig") if handout.exists() else title),
        ("markdown", _HOW_TO_WORK + aside),
        ("code", _COLAB_SETUP + (f'\n    %cd "student/{assignment.name}"' if has_files else "")),
        *_stub_cells(assignment, {f: text for f, text in stubs.items() if f not in apart}),
        (
            "markdown",
            _CHECK.format(name=assignment.name, function=assignment.manifest.functions[0]),
        ),
        ("code", f'from autograder.jupyter import check\n\ncheck("{assignment.name}")'),
    ]
    notebook = {
        "cells": [_cell(number, *cell) for number, cell in enumerate(cells, 1)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, sort_keys=True) + "\n"


def _cell(number: int, kind: str, text: str) -> dict[str, Any]:
    source = text.strip("\n").splitlines(keepends=True)
    cell = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _stub_cells(assignment: Assignment, stubs: dict[str, str]) -> Iterator[tuple[str, str]]:
    siblings = {file.removesuffix(".py") for file in stubs}
    defined: dict[str, str] = {}
    for file, text in stubs.items():
        yield "markdown", f"## The functions of `{file}`"
        lines: list[str] = text.split("\n")
        start, waiting = 0, []
        for statement in ast.parse(text).body:
            own, start = lines[start : statement.end_lineno], statement.end_lineno or start
            if isinstance(statement, ast.ImportFrom) and statement.module in siblings:
                # A notebook has one namespace, and the file beside it would be a stub.
                waiting += [f"{n.asname} = {n.name}" for n in statement.names if n.asname]
            elif isinstance(statement, ast.FunctionDef | ast.ClassDef):
                if defined.setdefault(statement.name, ast.dump(statement)) != ast.dump(statement):
                    raise CourseError(
                        f"{assignment.solution / file}: {statement.name} is defined twice, "
                        "differently, and a notebook can hold only one. Rename one of them."
                    )
                yield from (("code", "\n".join(part)) for part in (waiting, own) if part)
                waiting = []
            else:
                waiting += own
        if waiting:
            yield "code", "\n".join(waiting)
