"""The edits that might mend a function: those of `edits`, and more that suit only a hint."""

import ast
import itertools
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from autograder.sandbox.edits import altered, indices, nodes_of, usual_changes

Function = ast.FunctionDef | ast.AsyncFunctionDef
LIKELY, POSSIBLE, FAR = range(3)  # the order in which edits are tried
BLOCKS = ("body", "orelse", "finalbody")
_EXITS = (ast.Break, ast.Continue, ast.Return, ast.Raise)
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//",
               ast.Mod: "%", ast.Pow: "**", ast.MatMult: "@"}  # fmt: skip
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_FAMILIES = [
    family.split()
    for family in (
        "max min sum mean argmax argmin", "maximum minimum", "zeros ones empty", "any all",
        "zeros_like ones_like empty_like", "int float round abs", "floor ceil", "append extend",
        "random normal standard_normal", "rand randn", "lower upper", "keys values items",
        "strip lstrip rstrip", "startswith endswith", "pop popleft", "array_equal allclose",
        "sorted reversed list set", "std var", "mean median", "len sum", "heappush heappop",
    )
]  # fmt: skip
_MAX_OPERANDS = 8
_MAX_NAMES = 30


class Edit(NamedTuple):
    rank: int
    line: int
    fields: list[tuple[ast.AST, str, Any]]  # each node, its field, and that field's new value
    loses_code: bool = False  # and so may hide a fault rather than mend it


def edits_of(function: Function, module: ast.AST) -> Iterator[Edit]:
    nodes = nodes_of(function)
    usual, scope = usual_changes(nodes), _Scope(function, nodes, module)
    for parent in [function, *nodes]:
        for field, value in ast.iter_fields(parent):
            children = value if isinstance(value, list) else [value]
            if field in ("annotation", "returns") or (parent is function and field != "body"):
                continue
            for position, node in enumerate(children):
                if not isinstance(node, ast.expr | ast.stmt) or _is_inert(node):
                    continue
                ranked = [*((LIKELY, new) for new in usual(node)), *scope.changes(node, parent)]
                if field == "test" or field == "ifs":
                    ranked += scope.conditions(node)
                for rank, new in ranked:
                    # Dropping a `break` often passes, and is seldom the fault.
                    if not (isinstance(new, ast.Pass) and isinstance(node, _EXITS)):
                        loses = _loses_code(node, new, parent)
                        new = ast.fix_missing_locations(ast.copy_location(altered(new), node))
                        whole = [*children[:position], new, *children[position + 1 :]]
                        change = (parent, field, whole if children is value else new)
                        yield Edit(rank, node.lineno, [change], loses)
            if field in BLOCKS and isinstance(value, list):
                yield from _moves(parent, field)


def _loses_code(node: ast.AST, new: ast.AST, parent: ast.AST) -> bool:
    if isinstance(new, ast.Name) and isinstance(parent, ast.Assign):  # as `U = U` does
        return node in parent.targets or new.id == getattr(parent.targets[0], "id", "")
    is_part = new in ast.iter_child_nodes(node) and not isinstance(node, ast.BoolOp)
    is_emptied = isinstance(new, ast.Constant) and not isinstance(node, ast.Constant)
    return is_part or is_emptied or isinstance(new, ast.Pass)


def _is_inert(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return True
    return False


def _code(text: str, **parts: ast.AST) -> Any:
    """The expression `text`, with these nodes in the place of their names."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return parts.get(node.id, node)

    return Filler().visit(ast.parse(text, mode="eval").body)


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _kin(name: str) -> list[str]:
    """Never `empty`, whose contents differ from run to run."""
    kin = (other for family in _FAMILIES if name in family for other in family)
    return [other for other in kin if other != name and not other.startswith("empty")]


def _swaps(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in itertools.combinations(range(min(len(items), _MAX_OPERANDS + 2)), 2):
        yield [*items[:i], items[j], *items[i + 1 : j], items[i], *items[j + 1 :]]


class _Scope:
    """What a function could have said instead, from the names that it and its file use."""

    def __init__(self, function: Function, nodes: list[Any], module: ast.AST) -> None:
        given = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
        stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        self.names = [n for n in dict.fromkeys(given + stored) if n != "_"][:_MAX_NAMES]
        read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
        self.unused = set(self.names) - read  # a slip often leaves the right name unused
        reads = (n for n in nodes if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Load))
        self.entries = list({ast.dump(node): node for node in reads}.values())[:_MAX_NAMES]
        called = {node.func for node in ast.walk(module) if isinstance(node, ast.Call)}
        self.attributes: dict[str, dict[str, None]] = {}  # by the name that has them
        for node in ast.walk(module):
            match node:
                case ast.Attribute(ast.Name(owner), attribute) if node not in called:
                    self.attributes.setdefault(owner, {})[attribute] = None

    def values(self, rank: int) -> Iterator[tuple[int, ast.expr]]:
        for name in self.names:
            yield LIKELY if name in self.unused else rank, _name(name)
            for attribute in list(self.attributes.get(name, ()))[:_MAX_NAMES]:
                yield FAR, ast.Attribute(_name(name), attribute, ast.Load())

    def conditions(self, test: Any) -> Iterator[tuple[int, ast.expr]]:
        yield LIKELY, ast.UnaryOp(ast.Not(), test)
        for name in self.names:
            rank = LIKELY if name in self.unused else FAR
            yield rank, ast.BoolOp(ast.Or(), [test, _name(name)])
            yield rank, ast.BoolOp(ast.And(), [test, _name(name)])

    def changes(self, node: Any, parent: ast.AST) -> Iterator[tuple[int, Any]]:
        yield from self._by_kind(node)
        if isinstance(node, ast.Name | ast.Constant) and node is getattr(parent, "value", None):
            is_whole = isinstance(parent, ast.Assign | ast.AugAssign | ast.Return)
            yield from ((POSSIBLE, entry) for entry in self.entries if is_whole)
        is_start = isinstance(parent, ast.Assign) and node is parent.value
        if is_start and isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            yield from ((POSSIBLE, ast.Constant(n)) for n in (0.0, 1.0, -math.inf))
        is_value = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp)
        is_callee = node is getattr(parent, "func", None) or isinstance(parent, ast.Attribute)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if is_value and is_read and not is_callee and not isinstance(parent, ast.Expr):
            yield from self._additions(node, parent)

    def _by_kind(self, node: Any) -> Iterator[tuple[int, Any]]:
        match node:
            case ast.Name(name) if name in self.names:
                for other in (other for other in self.names if other != name):
                    is_alike = other in self.unused or _are_alike(name, other)
                    yield LIKELY if is_alike else POSSIBLE, altered(node, id=other)
            case ast.Name(name):
                yield from ((LIKELY, altered(node, id=other)) for other in _kin(name))
            case ast.Attribute(owner, name):
                beside = self.attributes.get(getattr(owner, "id", ""), {})
                others = [*_kin(name), *(list(beside)[:_MAX_NAMES] if name in beside else ())]
                yield from ((LIKELY, altered(node, attr=o)) for o in others if o != name)
                yield POSSIBLE, owner
            case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                numbers = [0, 1, -1, 2, 1e-10, 10**6, math.inf, -math.inf]
                yield from ((LIKELY, ast.Constant(n)) for n in numbers if n != value)
                yield LIKELY, ast.Constant(float(value))
                yield from ((min(rank, POSSIBLE), new) for rank, new in self.values(POSSIBLE))
            case ast.BinOp(left, operator, right):
                signs = [each for each in _ARITHMETIC if not isinstance(operator, each)]
                yield from ((POSSIBLE, altered(node, op=sign())) for sign in signs)
                yield LIKELY, altered(node, left=right, right=left)
                yield from ((POSSIBLE, regrouped) for regrouped in _regrouped(node))
            case ast.Compare(_, [operator]):
                kinds = [each for each in _COMPARISONS if not isinstance(operator, each)]
                yield from ((LIKELY, altered(node, ops=[kind()])) for kind in kinds)
            case ast.Tuple(items) | ast.List(items):
                yield from ((LIKELY, altered(node, elts=swapped)) for swapped in _swaps(items))
            case ast.Call():
                yield from ((LIKELY, call) for call in _other_calls(node))
            case ast.Subscript(whole, index):
                yield POSSIBLE, whole
                for kept in indices(node) if isinstance(index, ast.Tuple) else ():
                    yield POSSIBLE, altered(node, slice=kept)
                for name in self.names if len(indices(node)) < 3 else ():
                    longer = ast.Tuple([*indices(node), _name(name)], ast.Load())
                    yield FAR, altered(node, slice=longer)
            case ast.Slice():
                ends = [end for end in ("lower", "upper", "step") if getattr(node, end)]
                yield from ((LIKELY, altered(node, **{end: None})) for end in ends)
            case ast.AugAssign(target, _, value):
                yield LIKELY, ast.Assign([target], value)
            case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
                yield LIKELY, ast.AugAssign(target, ast.Add(), value)
                if isinstance(value, ast.Name | ast.Subscript | ast.Attribute):
                    sides = altered(value, ctx=ast.Store()), altered(target, ctx=ast.Load())
                    yield LIKELY, ast.Assign([sides[0]], sides[1])
            case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [value])):
                yield LIKELY, ast.Assign([altered(target, ctx=ast.Store())], value)
            case ast.Expr(value):
                yield LIKELY, ast.Return(value)
                for name in self.names:
                    yield POSSIBLE, ast.Assign([ast.Name(name, ast.Store())], value)
            case ast.Break() | ast.Continue():
                yield LIKELY, ast.Continue() if isinstance(node, ast.Break) else ast.Break()
            case ast.If(test, body, []):
                yield POSSIBLE, ast.While(test, body, [])

    def _additions(self, node: ast.expr, parent: ast.AST) -> Iterator[tuple[int, Any]]:
        """For something that was left out."""
        for operator in (ast.Add(), ast.Sub()):
            yield POSSIBLE, ast.BinOp(node, operator, ast.Constant(1))
        if isinstance(node, ast.BinOp) or isinstance(parent, ast.Compare):
            yield POSSIBLE, ast.Call(_name("abs"), [node], [])
        if isinstance(parent, ast.Assign) and isinstance(node, ast.Name | ast.Attribute):
            yield LIKELY, _code("__import__('copy').deepcopy(x)", x=node)
        if isinstance(parent, ast.BinOp | ast.AugAssign | ast.Assign | ast.Return):
            yield FAR, ast.UnaryOp(ast.USub(), node)
            for rank, value in self.values(FAR):
                yield max(rank, POSSIBLE), ast.BinOp(value, ast.Mult(), node)
                if isinstance(value, ast.Name) and not isinstance(parent, ast.BinOp):
                    yield max(rank, POSSIBLE), ast.BinOp(node, ast.Add(), value)
                    yield max(rank, POSSIBLE), ast.BinOp(node, ast.Sub(), value)
        if isinstance(node, ast.Name) and node.id in self.names:
            yield from ((FAR, ast.Subscript(node, _name(n), ast.Load())) for n in self.names)


def _are_alike(name: str, other: str) -> bool:
    """As `s` and `s_next` are, or `i` and `j`."""
    shares_a_word = not set(name.lower().split("_")).isdisjoint(other.lower().split("_"))
    return shares_a_word or name[0] == other[0] or max(len(name), len(other)) <= 2


def _other_calls(call: ast.Call) -> Iterator[Any]:
    given, named = call.args, call.keywords
    yield from (altered(call, args=swapped) for swapped in _swaps(given))
    yield from (altered(call, args=[a for a in given if a is not gone]) for gone in given)
    yield from (altered(call, keywords=[k for k in named if k is not gone]) for gone in named)
    yield from given[:1]
    match call.func:
        case ast.Name("range") if len(given) == 1:
            yield altered(call, args=[ast.Constant(1), *given])
        case ast.Attribute(owner, name):
            yield owner
            if name in _FAMILIES[0] and not named:
                for axis in (0, 1, -1):
                    yield altered(call, keywords=[ast.keyword("axis", ast.Constant(axis))])


def _regrouped(whole: ast.BinOp) -> Iterator[Any]:
    """With one pair of brackets added, taken out or moved, or a sign changed between them."""
    operands: dict[str, ast.AST] = {}

    def outline(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
            return ast.BinOp(outline(node.left), node.op, outline(node.right))
        operands[name := f"x{len(operands)}"] = node
        return _name(name)

    shape = outline(whole)
    if not 2 < len(operands) <= _MAX_OPERANDS:
        return
    text = ast.unparse(shape)
    texts, opened = [text], []
    for position, character in enumerate(text):
        if character == "(":
            opened.append(position)
        elif character == ")":
            start = opened.pop()
            texts.append(text[:start] + text[start + 1 : position] + text[position + 1 :])
    for base, (first, last) in itertools.product(texts[:], itertools.combinations(operands, 2)):
        texts.append(base.replace(first, f"({first}").replace(last, f"{last})"))
    for sign, other in itertools.product(re.finditer(r" [-+*/] ", text), "+-*/"):
        texts.append(text[: sign.start()] + other + text[sign.end() :])
    for other in dict.fromkeys(ast.unparse(ast.parse(each)) for each in texts):
        if other != text:
            yield _code(other, **operands)


def _moves(owner: ast.AST, field: str) -> Iterator[Edit]:
    """A statement put elsewhere in its block, or into or out of a block that stands in it."""
    block: list[Any] = getattr(owner, field)

    def without(statements: list[Any], gone: list[Any]) -> list[Any]:
        return [s for s in statements if s not in gone] or [ast.copy_location(ast.Pass(), gone[0])]

    for position, statement in enumerate(block):
        if _is_inert(statement):
            continue
        rest = [*block[:position], *block[position + 1 :]]
        is_simple = not hasattr(statement, "body") or isinstance(statement, ast.If)
        for place in range(max(position - 4, 0), min(position + 5, len(block))):
            if is_simple and place != position and not isinstance(statement, _EXITS):
                moved = [*rest[:place], statement, *rest[place:]]
                rank = LIKELY if abs(place - position) == 1 else POSSIBLE
                yield Edit(rank, statement.lineno, [(owner, field, moved)])
        for name in BLOCKS if not isinstance(statement, Function | ast.ClassDef) else ():
            if not (inner := getattr(statement, name, None)):
                continue
            before, after = block[:position], block[position + 1 :]
            for out in (*([s] for s in inner), *(inner[n:] for n in range(1, len(inner) - 1))):
                kept = (statement, name, without(inner, out))
                for new in ([statement, *out], [*out, statement]):
                    yield Edit(LIKELY, out[0].lineno, [kept, (owner, field, before + new + after)])
            neighbours = [*(([s], True) for s in before[-3:]), *(([s], False) for s in after[:2])]
            for taken, goes_first in [*neighbours, *[(after, False)] * (len(after) > 1)]:
                longer = (statement, name, taken + inner if goes_first else inner + taken)
                yield Edit(LIKELY, taken[0].lineno, [longer, (owner, field, without(block, taken))])
