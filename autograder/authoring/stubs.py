"""Makes the students' files from the solution, by cutting out what lies between its markers."""

import ast
import re
from importlib.util import decode_source
from pathlib import Path

from autograder.authoring.markers import marker_in
from autograder.course.layout import Assignment
from autograder.engine.suite.overrides import parse_file
from autograder.errors import CourseError

_MARKER = re.compile(r"(\s*)#+\s*(BEGIN|END)[\s_-]*SOLUTION[\s#]*", re.IGNORECASE)
# Anything this near a marker must be one: a slip would hand the solution out.
_NEAR_MARKER = re.compile(
    r"#.*\b(BEGIN|END|START)[\s_-]*SOL(?!V)|#\s*SOLUTION[\s_-]*(BEGIN|END)", re.I
)


def cut(text: str, path: Path) -> str:
    """An indented block leaves `raise NotImplementedError`. One at the top level leaves nothing."""
    kept: list[str] = []
    opened: int | None = None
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
            opened = None
        elif opened is not None:
            break
        else:
            opened = number
            if marker[1]:
                kept.append(f"{marker[1]}raise NotImplementedError  # your code replaces this line")
    if opened is not None:
        raise CourseError(f"{path}, line {opened}: BEGIN SOLUTION has no END. Add one.")
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(kept)).rstrip() + "\n"


def make_stubs(assignment: Assignment) -> dict[str, str]:
    """The text of each file, by name."""
    stubs = {}
    for file, functions in assignment.manifest.files.items():
        path = assignment.solution / file
        whole = _definitions(parse_file(path))
        stubs[file] = cut(decode_source(path.read_bytes()), path)
        try:
            left = _definitions(ast.parse(stubs[file]))
        except SyntaxError as error:
            raise CourseError(
                f"{path}: what is left without the solution is not valid Python ({error.msg}). "
                "Put the markers around whole statements."
            ) from error
        for function in functions:
            if function not in whole:
                raise CourseError(
                    f"{path} does not define {function}, which assignment.yaml lists. "
                    "Define it, or correct `files` there."
                )
            if function not in left or not _was_cut(left[function], whole[function]):
                raise CourseError(
                    f"{path}, line {whole[function].lineno}: {function} needs `# BEGIN SOLUTION` "
                    "and `# END SOLUTION` inside it, indented like the part that students write."
                )
    return stubs


def _was_cut(stub: ast.FunctionDef, whole: ast.FunctionDef) -> bool:
    """Markers in a docstring change the function too, but leave its solution in."""
    body = stub.body[ast.get_docstring(stub) is not None :]
    raises = any(isinstance(node, ast.Raise) for node in ast.walk(stub))
    return raises and list(map(ast.dump, body)) != list(map(ast.dump, whole.body[-len(body) :]))


def _definitions(tree: ast.Module) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
