"""Makes the students' files from the solution, and refuses any that would leak it or not run."""

import ast
from importlib.util import decode_source
from pathlib import Path

from autograder.course.cutting import cut, variables_set_by
from autograder.course.layout import MANIFEST, Assignment
from autograder.course.markers import marker_in
from autograder.course.provided import provided_files
from autograder.engine.suite.overrides import parse_file
from autograder.engine.suite.uses import imported_by
from autograder.errors import CourseError

_MARKERS = "`# BEGIN SOLUTION` and `# END SOLUTION`"


def student_files(assignment: Assignment) -> dict[str, bytes]:
    """All that students start from: the stubs, and the provided files."""
    stubs = {file: text.encode() for file, text in make_stubs(assignment).items()}
    return stubs | provided_files(assignment)


def make_stubs(assignment: Assignment) -> dict[str, str]:
    """The text of each file, by name."""
    stubs = {}
    for file, names in assignment.manifest.files.items():
        path = assignment.solution / file
        whole = parse_file(path)
        stubs[file] = cut(decode_source(path.read_bytes()), path, names)
        try:
            left = ast.parse(stubs[file])
        except SyntaxError as error:
            raise CourseError(
                f"{path}: what is left without the solution is not valid Python ({error.msg}). "
                "Put the markers around whole statements."
            ) from error
        for name in names:
            _require_cut(path, name, whole, left)
        _require_imports(assignment, path, left)
    for file, content in provided_files(assignment).items():
        if file.endswith(".py"):
            path = assignment.solution / file
            _require_imports(assignment, path, parse_file(path))
            _require_no_markers(path, decode_source(content))
    return stubs


def _require_cut(path: Path, name: str, whole: ast.Module, left: ast.Module) -> None:
    if name == path.name:
        if _code(whole) == _code(left):
            raise CourseError(f"{path} needs {_MARKERS} around the part that students write.")
        return
    if not (written := definitions_of(whole).get(name)):
        raise CourseError(
            f"{path} does not define {name}, which {MANIFEST} lists. "
            "Define it, or correct `files` there."
        )
    stub = definitions_of(left).get(name)
    if isinstance(written, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        raises = any(isinstance(node, ast.Raise) for node in ast.walk(stub or written))
        is_cut = stub and _code(stub) != _code(written)
        if is_cut and (raises or isinstance(written, ast.ClassDef)):
            return
        place = "inside it, indented like the part that students write"
    elif stub and ast.unparse(stub).endswith(" = None") and _code(stub) != _code(written):
        return
    else:
        place = "around the lines that set it, indented like them"
    raise CourseError(f"{path}, line {written.lineno}: {name} needs {_MARKERS} {place}.")


def _code(node: ast.AST) -> list[str]:
    """Less docstrings: markers in one change a function too, but leave its solution in."""

    def is_text(part: ast.AST) -> bool:
        return isinstance(part, ast.Constant) and isinstance(part.value, str)

    texts = {id(n.value) for n in ast.walk(node) if isinstance(n, ast.Expr) and is_text(n.value)}
    parts = (part for part in ast.walk(node) if id(part) not in texts)
    return [ast.dump(p) if isinstance(p, ast.expr) else type(p).__name__ for p in parts]


def definitions_of(scope: ast.Module | ast.ClassDef) -> dict[str, ast.stmt]:
    """The last statement that sets each name, and each `Class.name`."""
    found: dict[str, ast.stmt] = {}
    for statement in scope.body:
        own = vars(statement).get("name")
        found |= dict.fromkeys([own] if own else variables_set_by(statement), statement)
        if isinstance(statement, ast.ClassDef):
            found |= {f"{own}.{name}": part for name, part in definitions_of(statement).items()}
    return found


def unwritten(whole: ast.Module, stub: ast.Module) -> list[str]:
    """The functions and methods that a stub leaves for students to write."""
    written = definitions_of(whole)
    return [
        name
        for name, left in definitions_of(stub).items()
        if isinstance(left, ast.FunctionDef | ast.AsyncFunctionDef)
        and name.count(".") < 2
        and _code(left) != _code(written[name])
    ]


def _require_imports(assignment: Assignment, path: Path, tree: ast.Module) -> None:
    manifest, folder = assignment.manifest, assignment.solution
    given = {entry.partition("/")[0] for entry in [*manifest.files, *manifest.provided]}
    for module in sorted(imported_by(tree)):
        entry = module if any((folder / module).glob("*.py")) else f"{module}.py"
        if (folder / entry).exists() and entry not in given:
            raise CourseError(
                f"{path} imports {module}, which students would not get. Add `provided: [{entry}]` "
                f"to {assignment.folder / MANIFEST}. If {entry} is secret, move the import "
                f"between {_MARKERS}."
            )


def _require_no_markers(path: Path, text: str) -> None:
    for number, line in enumerate(text.split("\n"), 1):
        if marker := marker_in(line):
            raise CourseError(
                f"{path}, line {number}: `{marker}` marks something as secret, but a provided "
                "file is handed out whole. If students write a part of it, list it under `files`."
            )
