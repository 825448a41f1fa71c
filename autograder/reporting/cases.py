"""What `grade show` prints: the list of cases, or one case in full."""

import sys
from typing import Any

import numpy as np

from autograder.engine.pictures import figure_of
from autograder.engine.suite.case import Case
from autograder.engine.text import describe, number, printable
from autograder.reporting.feedback import Block, loading_line, picture_block
from autograder.reporting.terminal import Line, block_lines
from autograder.sandbox.library_values import is_tensor


def list_lines(sets: dict[str, list[Case]]) -> list[Line]:
    width = max(len(case.name) for cases in sets.values() for case in cases)
    lines = []
    for name, cases in sets.items():
        lines.append(Line(f"{name}: {', '.join(cases[0].arguments)}", "bold"))
        lines += [Line(printable(f"  {c.name:<{width}}  {c.kind}".rstrip())) for c in cases]
        lines.append(Line())
    return lines


def case_lines(case: Case, assignment_flag: str, width: int) -> list[Line]:
    figure = figure_of(case.arguments, {})
    arguments = "\n".join(_in_full(name, value) for name, value in case.arguments.items())
    blocks = [
        *([picture_block(figure._replace(title="The grid"))] if figure else []),
        Block("Arguments", printable(arguments), "code"),
        Block("Load it in Python", loading_line(case.name, assignment_flag), "command"),
    ]
    title = printable(f"{case.name} ({case.kind})" if case.kind else case.name)
    return [Line(title, "bold"), *block_lines(blocks, width)]


def _in_full(name: str, value: Any) -> str:
    """A report shortens long arguments. Here nothing is left out."""
    if hasattr(value, "describe") or is_tensor(value):
        return describe(name, value, max_lines=None)
    if isinstance(value, np.ndarray) and value.ndim > 1:
        head = f"shape {value.shape}"
    elif isinstance(value, list) and value and isinstance(value[0], tuple | list):
        head = f"a list of {len(value)}"
    else:
        return f"{name} = {_written(value)}"
    return "\n".join([f"{name} = {head}", *(f"  {_written(row)}" for row in value)])


def _written(value: Any) -> str:
    if isinstance(value, np.ndarray):
        options: Any = {"separator": ", ", "formatter": {"float_kind": number, "int_kind": str}}
        return np.array2string(value, sys.maxsize, threshold=sys.maxsize, **options)
    return repr(value)
