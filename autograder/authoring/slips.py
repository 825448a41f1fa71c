"""Mutants that go wrong only on unusual values: a cap, a floor, rounding, a narrow dtype...

Every value that the solution computes is passed through a hook. One run with a hook that only
looks tells which slips would change a value on that case, so the others need not be run.
"""

import ast
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

HOOK = "_bellmark_value"
_NOTICEABLE = 1e-3  # a share of the value. Less is lost in the tolerance
_MAX_COMPARED = 20_000  # entries of one array
_RUNAWAY = 5  # times as many visits as the solution makes

Twist = Callable[[Any, int], Any]  # of a value, and how often its place has been visited


def _capped(limit: float, values: Any, _: int) -> Any:
    is_out_of_reach = limit < 1 and (values > 1).any()  # a cap of 0.99 is for a share
    return values if is_out_of_reach else np.minimum(values, limit)


def _floored(limit: float, values: Any, _: int) -> Any:
    return values if limit > 0 and (values < 0).any() else np.maximum(values, limit)


def _narrowed(dtype: type, values: Any, _: int) -> Any:
    fits = (values.dtype.kind == "f") == (np.dtype(dtype).kind == "f")
    return values.astype(dtype) if fits else values


def _skipping_below(limit: float, values: Any, _: int) -> Any:
    return np.where(np.abs(values) < limit, 0, values)


_OF_NUMBERS: dict[str, Twist] = {
    **{f"a cap of {x:g}": partial(_capped, x) for x in (0.9, 0.99, 10, 100, 1000, 1e4, 1e6)},
    **{f"a floor of {x:g}": partial(_floored, x) for x in (-1e6, -100, 0, 1e-4, 0.01, 1, 2)},
    **{f"rounding to {n} places": lambda v, _, n=n: v.round(n) for n in (0, 3, 6)},
    **{t.__name__: partial(_narrowed, t) for t in (np.int8, np.uint8, np.int16, np.float16)},
    **{f"terms under {x:g} skipped": partial(_skipping_below, x) for x in (1e-6, 1e-3)},
    "a falsy zero": lambda v, _: v if v.ndim or v else v + (1 if v.dtype.kind == "i" else 0.5),
    "a squeezed axis": lambda v, _: v.squeeze(),
    "a slow drift": lambda v, visits: v * 0.99999**visits if v.dtype.kind == "f" else v,
}
_OF_SEQUENCES: dict[str, Twist] = {
    **{f"only the first {n}": lambda v, _, n=n: v[:n] for n in (10, 100, 1000)},
    "none is not allowed for": lambda v, _: v if len(v) else None,
    "one is not allowed for": lambda v, _: None if len(v) == 1 else v,
}


def twisted(name: str, value: Any, visits: int) -> Any:
    """The value as the slip leaves it, of the same type. It is the same object if unchanged."""
    if name in _OF_SEQUENCES:
        if not isinstance(value, list | str | np.ndarray) or getattr(value, "shape", 1) == ():
            return value
        after = _OF_SEQUENCES[name](value, visits)
        return value if after is not None and len(after) == len(value) else after
    if (before := _numbers_in(value)) is None:
        return value
    after = np.asarray(_OF_NUMBERS[name](before, visits)).astype(before.dtype)
    if after.shape == before.shape and (after == before).all():
        return value
    return after[()] if isinstance(value, np.ndarray | np.generic) else after.tolist()


def _numbers_in(value: Any) -> Any:
    is_flat_list = type(value) is list and {int, float}.issuperset(map(type, value))
    if is_flat_list or isinstance(value, int | float | np.ndarray | np.generic):
        values = np.asarray(value)
        return values if values.dtype.kind in "if" else None
    return None


def _changed_by(value: Any, visits: int) -> Iterator[str]:
    """The slips that would make a difference to it."""
    yield from (name for name in _OF_SEQUENCES if twisted(name, value, visits) is not value)
    if (before := _numbers_in(value)) is None:
        return
    if before.size > _MAX_COMPARED:
        before = np.unique(before)
    allowance = _NOTICEABLE * np.abs(before)
    for name, twist in _OF_NUMBERS.items():
        after = np.asarray(twist(before, visits)).astype(before.dtype)
        if after.shape != before.shape or (np.abs(after - before) > allowance).any():
            yield name


class Slip(NamedTuple):
    place: int
    name: str


class Runaway(Exception):
    """A slip has kept a loop from ending."""


class Hook:
    """Looks at the values, or else makes one slip."""

    def __init__(self) -> None:
        self.start()

    def start(self, slip: Slip | None = None, usual_visits: int = 0) -> None:
        self.slip, self.most_visits = slip, _RUNAWAY * usual_visits + 100
        self.visits: Counter[int] = Counter()
        self.possible: set[Slip] = set()

    def __call__(self, place: int, value: Any) -> Any:
        if self.slip and place != self.slip.place:
            return value
        visits = self.visits[place] = self.visits[place] + 1
        if self.slip:
            if visits > self.most_visits:
                raise Runaway
            return twisted(self.slip.name, value, visits)
        if not visits & (visits - 1):  # at each power of 2, so that long runs stay cheap
            self.possible.update(Slip(place, name) for name in _changed_by(value, visits))
        return value


def hooked(sources: dict[str, str]) -> dict[str, str]:
    """The same modules, in which each function's arguments and values pass through HOOK."""
    hooks = _Hooks()
    return {module: hooks.module(source) for module, source in sources.items()}


class _Hooks(ast.NodeTransformer):
    def __init__(self) -> None:
        self.places = self.depth = 0

    def module(self, source: str) -> str:
        tree = self.visit(ast.parse(source))
        future = [getattr(node, "module", None) == "__future__" for node in tree.body]
        start = max((n for n, is_future in enumerate(future, 1) if is_future), default=0)
        tree.body[start:start] = ast.parse(f"def {HOOK}(place, value): return value").body
        return ast.unparse(ast.fix_missing_locations(tree))

    def _through_hook(self, value: ast.expr) -> ast.expr:
        self.places += 1
        return ast.Call(ast.Name(HOOK), [ast.Constant(self.places), value], [])

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        names = [a.arg for a in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
        first = [ast.Assign([ast.Name(n)], self._through_hook(ast.Name(n))) for n in names]
        self.depth += 1
        node.body = [*first, *map(self.visit, node.body)]
        self.depth -= 1
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.body = list(map(self.visit, node.body))  # a pattern may hold no call
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        called = node.func if isinstance(node, ast.Call) else None
        node = super().generic_visit(node)
        if isinstance(node, ast.Call) and isinstance(called, ast.Attribute):
            node.func = called  # a method is no value, though its owner may be
        is_value = isinstance(node, ast.BinOp | ast.Call) or (
            isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Load)
        )
        return self._through_hook(node) if is_value and self.depth else node  # type: ignore[arg-type]


def other_defaults(node: ast.AST) -> Iterator[ast.AST]:
    """For `mutants_of`: a limit that is lower, or a threshold that is looser."""
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        value: Any = node.value
        others = [value // 2, value // 10] if value >= 100 else []
        others += [value * 100, value * 10_000] if 0 < value < 1e-4 else []
        yield from map(ast.Constant, others)
