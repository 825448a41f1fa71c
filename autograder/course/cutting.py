"""Cuts out of a solution's file what lies between its markers."""

import ast
import re
from collections.abc import Collection
from pathlib import Path

from autograder.course.markers import marker_in
from autograder.errors import CourseError

YOUR_CODE = "# your code replaces this line"
YOUR_VALUE = "None  # your answer replaces None"
_MARKER = re.compile(r"(\s*)#+\s*(BEGIN|END)[\s_-]*SOLUTION[\s#]*", re.IGNORECASE)
# Anything this near a marker must be one: a slip would hand the solution out.
_NEAR_MARKER = re.compile(
    r"#.*\b(BEGIN|END|START)[\s_-]*SOL(?!V)|#\s*SOLUTION[\s_-]*(BEGIN|END)", re.I
)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def cut(text: str, path: Path, listed: Collection[str] = ()) -> str:
    """`listed` are the names that the manifest gives for this file."""
    kept: list[str] = []
    opened: int | None = None
    indent = ""
    for number, line in enumerate(text.split("\n"), 1):
        marker = _MARKER.fullmatch(line)
        if not marker:
            if _NEAR_MARKER.search(line):
                raise CourseError(
                    f"{path}, line {number}: this looks like a marker, but is not one. "
                    "Write `# BEGIN SOLUTION` or `# END SOLUTION` on a line of its own."
                )
            if opened is None:
                if foreign := marker_in(line):
                    raise CourseError(
                        f"{path}, line {number}: `{foreign}` is not a marker of Bellmark's, so "
                        "students would get what it marks. Take it out, and put what is secret "
                        "between the lines `# BEGIN SOLUTION` and `# END SOLUTION`."
                    )
                kept.append(line)
        elif marker[2].upper() == "END":
            if opened is None:
                raise CourseError(f"{path}, line {number}: END SOLUTION has no BEGIN. Add one.")
            left = _left_for(text, range(opened, number), bool(indent), listed, path.name)
            kept += [indent + each for each in left]
            opened = None
        elif opened is not None:
            break
        else:
            opened, indent = number, marker[1]
    if opened is not None:
        raise CourseError(f"{path}, line {opened}: BEGIN SOLUTION has no END. Add one.")
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept)).rstrip() + "\n"


def _left_for(
    text: str, lines: range, is_indented: bool, listed: Collection[str], file: str
) -> list[str]:
    """What takes a block's place. A helper leaves nothing, and a listed variable is set to None."""
    owner, block, rest = _place_of(text, lines)
    prefix = f"{owner.name}." if isinstance(owner, ast.ClassDef) else ""
    raises = [f"raise NotImplementedError  {YOUR_CODE}"]
    if is_indented and not prefix:
        return raises
    names = dict.fromkeys(name for statement in block for name in variables_set_by(statement))
    variables = [f"{name} = {YOUR_VALUE}" for name in names if prefix + name in listed]
    if prefix:  # a `raise` here would leave students without the class
        helpers = all(re.match("_[^_]", getattr(each, "name", "")) for each in block)
        return variables or [f"pass  {YOUR_CODE}"] * (not rest or not helpers)
    acts = not all(isinstance(each, (*_DEFINITIONS, ast.Import, ast.ImportFrom)) for each in block)
    return variables or raises * (file in listed and acts)


def _place_of(text: str, lines: range) -> tuple[ast.AST | None, list[ast.stmt], list[ast.stmt]]:
    """The class or module whose body has statements on these lines, those, and its others."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return None, [], []
    for owner in ast.walk(tree):
        if isinstance(owner, ast.stmt) and owner.lineno in lines:
            break  # outermost first, so this is no class's or module's own
        is_scope = isinstance(owner, ast.Module | ast.ClassDef)
        body: list[ast.stmt] = vars(owner)["body"] if is_scope else []
        if block := [each for each in body if each.lineno in lines]:
            return owner, block, [each for each in body if each not in block]
    return None, [], []


def variables_set_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, _DEFINITIONS):
        return []
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]
