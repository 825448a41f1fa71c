"""A check's own objects, such as callbacks. They stay in the grader, and a worker may use them."""

import functools
import io
import sys
import types
from collections.abc import Iterator
from typing import Any

from autograder.sandbox.stand_in import SPECIAL, apply

_CODE = (types.FunctionType, type)
_WRAPPERS = (types.MethodType, types.BuiltinMethodType, functools.partial)
_SUITES = ("assignments", "conftest", "__main__", "<run_path>", "submission")
PORTED: set[str] = set()  # the modules of the ported suite that is running
_GENERATOR_METHODS = ("send", "throw", "close")


def _mock_type() -> Any:
    return getattr(sys.modules.get("unittest.mock"), "NonCallableMock", ())


def _is_the_suites(code: Any) -> bool:
    module = str(code.__module__)
    return module.partition(".")[0] in _SUITES or module in PORTED or "<" in code.__qualname__


def is_lent(value: Any) -> bool:
    """Whether a copy is impossible, or would hide from the check what was done to it."""
    kind = type(value)
    if issubclass(kind, _CODE):
        return _is_the_suites(value) or "mock" in vars(value)  # as `autospec` makes
    if kind in _WRAPPERS:  # as `calls.append` is, but not `math.sqrt` or a class method
        owner = getattr(value, "__self__", 0)
        return not (owner is None or isinstance(owner, types.ModuleType | type))
    return _is_the_suites(kind) or issubclass(kind, (Iterator, io.IOBase, _mock_type()))


def use(lent: Any, method: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    """On a worker's word. Only public names are within its reach, and none that leads to code."""
    is_attribute = method in ("__getattr__", "__setattr__", "__delattr__")
    name = arguments[0] if is_attribute else method
    if not (method in SPECIAL or (type(name) is str and _may_use(lent, name, method))):
        raise AttributeError(f"{type(lent).__name__!r} object has no attribute {name!r}")
    result = apply(method, lent, *arguments, **keywords)
    if isinstance(result, types.ModuleType | types.FrameType | types.TracebackType):
        raise AttributeError(name)
    return result


def _may_use(lent: Any, name: str, method: str) -> bool:
    if isinstance(lent, _CODE + _WRAPPERS):
        return method == "__getattr__" and name in ("__name__", "__qualname__")
    if isinstance(lent, types.GeneratorType):
        return name in _GENERATOR_METHODS
    is_mocks_own = isinstance(lent, _mock_type()) and (
        hasattr(_mock_type(), name) or name in ("method_calls", "await_args", "await_args_list")
    )
    return not (name.startswith("_") or is_mocks_own)
