"""Lines of a check that assume that the submission runs in the check's own process."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from autograder.engine.calls.result import Result
from autograder.engine.suite.check import Check
from autograder.engine.suite.reference import as_student
from autograder.engine.suite.session import Session
from autograder.sandbox.call import Call

_PATCHERS = ("patch", "patch.object", "patch.dict", "patch.multiple", "monkeypatch.setattr")


def idle_lines(session: Session[Any], check: Check) -> Iterator[str]:
    """These are read off the check's text, so they advise the author and decide no grade."""
    test = inspect.unwrap(check.test)
    try:
        lines, first = inspect.getsourcelines(test)
        tree = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1)
    except (OSError, SyntaxError):
        return
    if "student" not in _names(tree):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and _patches_a_module(node, test.__globals__):
            yield (
                f"has a patch on line {node.lineno} that cannot reach the submission, which runs "
                "in another process. To ban a name, list it under `forbidden` in assignment.yaml"
            )
    suspects = list(_assertions_on_copies(tree))
    if suspects and not _shares_objects(session, check):
        for line, name in suspects:
            yield (
                f"has an assertion on line {line} that no submission can fail, since it gets a "
                f"copy of `{name}`. See what it did to that in `student.f.observe(...).arguments`"
            )


def _patches_a_module(call: ast.Call, names: dict[str, Any]) -> bool:
    """But for the submission's own modules, whose attributes a check can set."""
    if not (f".{ast.unparse(call.func)}".endswith(tuple(f".{p}" for p in _PATCHERS)) and call.args):
        return False
    target = call.args[0]
    root = names.get(ast.unparse(target).partition(".")[0])
    return isinstance(target, ast.Constant) or isinstance(root, ModuleType)


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)} | {
        "student" for each in ast.walk(node) if getattr(each, "attr", "") == "student"
    }


def _assertions_on_copies(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """Those on an argument of an earlier call, with nothing in them that an answer can sway."""
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)][1:]
    swayed, size = {"student"}, 0
    while size < (size := len(swayed)):
        for statement in statements:
            if any(_names(part) & swayed for part in _own_parts(statement)):
                swayed |= _changed_by(statement, swayed)
    guarded = {  # whether it is reached at all may be the test
        inner
        for outer in statements
        if isinstance(outer, ast.Try)
        or (isinstance(outer, ast.If | ast.While) and _names(outer.test) & swayed)
        for inner in ast.walk(outer)
    }
    passed = [
        (call.lineno, argument.id)
        for call in ast.walk(tree)
        if isinstance(call, ast.Call) and _names(call.func) & swayed
        for argument in [*call.args, *(keyword.value for keyword in call.keywords)]
        if isinstance(argument, ast.Name)
    ]
    for statement in statements:
        claim = _claim_of(statement)
        names = _names(claim) if claim and statement not in guarded else set()
        copied = [name for line, name in passed if line < statement.lineno and name in names]
        if copied and not names & swayed:
            yield statement.lineno, copied[0]


def _own_parts(statement: ast.stmt) -> list[ast.AST]:
    """Less the block that it heads, unless it defines a helper."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement]
    return [part for part in ast.iter_child_nodes(statement) if not isinstance(part, ast.stmt)]


def _changed_by(statement: ast.stmt, swayed: set[str]) -> set[str]:
    changed = {getattr(statement, "name", "student")}
    for node in ast.walk(statement):
        if isinstance(getattr(node, "ctx", None), ast.Store):
            changed |= _names(node)
        match node:  # as `answers.append(...)` does, or a helper of the suite's
            case ast.Expr(ast.Call(called)) if not (_claim_of(node) or _names(called) & swayed):
                changed |= _names(node)
    return changed


def _claim_of(statement: ast.stmt) -> ast.AST | None:
    match statement:
        case ast.Assert(test):
            return test
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(_, name)) as call) if name.startswith(
            ("assert", "expect_")
        ):
            return ast.Tuple(call.args)
    return None


def _shares_objects(session: Session[Any], check: Check) -> bool:
    """Whether it passes something that is not copied, such as a callback."""
    assert session.solutions
    calls, right = list[Call](), as_student(session.solutions.right)

    def student(call: Call) -> Result:
        calls.append(call)
        return right(call)

    session.run(check, student, session.suites[check.phase].reference)
    return any(call.lent or call.inputs for call in calls)
