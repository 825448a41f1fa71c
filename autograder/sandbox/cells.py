"""A notebook's cell as Python. IPython says what it means, and this carries out its magics."""

import ast
import os
import runpy
import shlex
from typing import Any

TRANSFORMER = "IPython.core.inputtransformer2"
_RUN_THEIR_CODE = ("time", "prun", "capture")


def parse_cell(text: str, label: str, first_line: int = 1) -> ast.Module:
    from IPython.core.inputtransformer2 import TransformerManager

    blank = text[: len(text) - len(text.lstrip())].count("\n")  # which IPython drops
    python = TransformerManager().transform_cell(text)  # type: ignore[no-untyped-call]
    tree: ast.Module = _Unwrapper(label).visit(
        ast.parse("\n" * (first_line - 1 + blank) + python, label)
    )
    return tree


class _Unwrapper(ast.NodeTransformer):
    """Puts the code that `%time` and its like would run in their place, where it can set locals."""

    def __init__(self, label: str) -> None:
        self.label = label

    def _wrapped(self, node: ast.expr) -> list[ast.stmt] | None:
        match node:
            case ast.Call(
                ast.Attribute(ast.Call(ast.Name("get_ipython")), method),
                [ast.Constant(name), *_, ast.Constant(str(code))],
            ) if name in _RUN_THEIR_CODE and method in ("run_line_magic", "run_cell_magic"):
                line = node.lineno + (method == "run_cell_magic")
                return parse_cell(code, self.label, line).body
        return None

    def visit_Expr(self, node: ast.Expr) -> Any:
        return self._wrapped(node.value) or node

    def visit_Assign(self, node: ast.Assign) -> Any:
        match self._wrapped(node.value):
            case [ast.Expr(value)]:
                node.value = value
        return node


class Shell:
    """What `get_ipython()` gives. Shell commands, and magics that only show things, do nothing."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.user_ns = names

    def run_line_magic(self, name: str, line: str) -> Any:
        match name, shlex.split(line) if name in ("run", "cd") else line.replace("=", " ").split():
            case "run", [*_, file]:
                names = runpy.run_path(file if file.endswith(".py") else f"{file}.py")
                self.user_ns.update({n: v for n, v in names.items() if not n.startswith("__")})
            case "cd", [*_, folder] if os.path.isdir(folder):
                os.chdir(folder)
            case "env", [variable, *value] if value:
                os.environ[variable] = " ".join(value)
            case "pwd", _:
                return os.getcwd()
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in ("writefile", "file"):
            *options, path = shlex.split(line)
            with open(path, "a" if {"-a", "--append"} & {*options} else "w") as file:
                file.write(cell)

    def getoutput(self, command: str) -> list[str]:
        return []

    system = getoutput
