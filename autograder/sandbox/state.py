"""What one function could leave behind in a worker, for the next one to meet."""

import builtins
import math
import random
import sys
import warnings
from operator import is_
from types import BuiltinFunctionType, FunctionType, GenericAlias, ModuleType, UnionType
from typing import Any

import numpy as np

_SHARED_MODULES = (builtins, math, random, np, np.random, np.linalg)
_INERT = {
    type(None), bool, int, float, str, bytes, range, np.float64, np.ufunc, type(np.sum),
    ModuleType, BuiltinFunctionType, GenericAlias, UnionType,
}  # fmt: skip


class Snapshot:
    """Taken once the submission is loaded. `own` lists its modules, and may grow."""

    def __init__(self, own: list[ModuleType]) -> None:
        self._own = own
        self._own_values, self._shared = self._values(), _shared_state()

    def is_shared_unchanged(self) -> bool:
        try:
            return _shared_state() == self._shared
        except Exception:  # an array was put where a function was
            return False

    def is_own_unchanged(self) -> bool:
        """False wherever that is not plain to see, as with a global list or a class."""
        values, names = self._values(), {module.__name__ for module in self._own}
        try:
            return (
                len(values) == len(self._own_values)
                and all(map(is_, values, self._own_values))
                and all(_is_inert(value, names) for value in values)
            )
        except Exception:  # such as tuples nested without end
            return False

    def _values(self) -> list[Any]:
        pairs = (pair for module in self._own for pair in list(vars(module).items()))
        return [value for name, value in pairs if not str(name).startswith("__")]


def _is_inert(value: Any, own: set[str]) -> bool:
    kind = type(value)
    if kind in (tuple, frozenset):
        return all(_is_inert(item, own) for item in value)
    if kind is FunctionType and value.__module__ in own:
        defaults = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
        return not (value.__closure__ or vars(value)) and _is_inert(defaults, own)
    if kind is FunctionType or isinstance(value, type):
        return value.__module__ not in own
    return kind in _INERT or kind.__module__ in ("typing", "__future__")


def _shared_state() -> list[Any]:
    modules = [vars(module).copy() for module in _SHARED_MODULES]
    settings = np.geterr(), list(warnings.filters), sys.getrecursionlimit()
    return [modules, settings, len(sys._current_frames()) > 2]
