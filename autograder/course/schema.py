"""Strict YAML into dataclasses. msgspec checks the values, and errors name the file and the key."""

import dataclasses
import re
import sys
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import msgspec
import yaml
from msgspec import Meta

from autograder.errors import CourseError

T = TypeVar("T")
MAX_YAML_BYTES = 1_000_000
MAX_YAML_DEPTH = 30
MAX_YAML_VALUES = 500_000
_INT, _FLOAT, _TEXT = (f"tag:yaml.org,2002:{name}" for name in ("int", "float", "str"))

# A rule's description finishes the sentence "It must be ...".
_LARGEST = sys.float_info.max
Positive = Annotated[float, Meta(gt=0, le=_LARGEST, description="above 0")]
NotNegative = Annotated[float, Meta(ge=0, le=_LARGEST, description="0 or more")]
Count = Annotated[int, Meta(ge=1, description="1 or more")]
Percent = Annotated[float, Meta(ge=0, le=100, description="from 0 to 100")]

_TYPE_NAMES = {"bool": "true or false", "int": "a whole number", "float": "a number", "str": "text"}
_TYPE_NAMES |= {"array": "a list", "object": "a set of `key: value` lines", "null": "empty"}


class Invalid(ValueError):
    """A value that breaks a rule. `parse` adds the file's name."""


class _PlainNumbers(yaml.resolver.Resolver):
    """YAML 1.1 would read 24:00 as 1,440 and 010 as 8, but 09 and 1e-6 as text."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        return _TEXT if tag in (_INT, _FLOAT) and ":" in value else tag


for _tag, _form in [(_INT, r"[-+]?0\d+$"), (_FLOAT, r"[-+]?[\d.]*\d[eE][-+]?\d+$")]:
    _PlainNumbers.add_implicit_resolver(_tag, re.compile(_form), "-+.0123456789")


class _StrictLoader(_PlainNumbers, yaml.SafeLoader):  # libyaml's has no hook for these limits
    def __init__(self, stream: bytes) -> None:
        super().__init__(stream)
        self.depth = self.deepest = self.values = 0
        self.extents: dict[Any, tuple[int, int]] = {}  # of each finished node: values, and levels

    def compose_node(self, parent: Any, index: Any) -> Any:
        """An alias counts as all that it stands for, so a short file cannot expand without end."""
        is_alias = self.check_event(yaml.AliasEvent)
        values_before, deepest_before = self.values, self.deepest
        self.depth += 1
        self.deepest = 0
        self._count(1, 0)
        node = super().compose_node(parent, index)
        if self.depth == 2 and getattr(index, "value", None) == "python" and node.tag == _FLOAT:
            node.tag = _TEXT  # a version: 3.10 is not 3.1
        if is_alias:
            self._count(*self.extents.get(node, (0, MAX_YAML_DEPTH)))  # unfinished: it is in itself
        else:
            self.extents[node] = (self.values - values_before, self.deepest - self.depth)
            self._require_unique_keys(node)
        self.depth -= 1
        self.deepest = max(self.deepest, deepest_before)
        return node

    def _count(self, values: int, levels: int) -> None:
        self.values += values
        self.deepest = max(self.deepest, self.depth + levels)
        if self.deepest > MAX_YAML_DEPTH:
            raise Invalid(f"line {self.line + 1} is nested more than {MAX_YAML_DEPTH} deep")
        if self.values > MAX_YAML_VALUES:
            raise Invalid(
                f"by line {self.line + 1} it holds more than {MAX_YAML_VALUES:,} values, "
                "with its aliases written out; make it smaller"
            )

    def _require_unique_keys(self, node: Any) -> None:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise Invalid(f"the key `{key.value}` appears again on line {line}; keep one")
                seen.add(key.value)

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError) as error:  # such as the date 2025-13-01
            raise Invalid(
                f"line {node.start_mark.line + 1}: {str(node.value)[:40]} is not a valid "
                f"{node.tag.rpartition(':')[2]}; correct it, or put it in quotes"
            ) from error


def _construct_int(loader: _StrictLoader, node: Any) -> int:
    is_decimal = re.fullmatch(r"[-+]?[\d_]+", node.value)
    return int(node.value.replace("_", "")) if is_decimal else loader.construct_yaml_int(node)


_StrictLoader.add_constructor(_INT, _construct_int)


class _Dumper(_PlainNumbers, yaml.SafeDumper):
    pass


def to_yaml(value: Any) -> str:
    """Text that `parse` reads back as the same value."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def parse(path: Path, shape: type[T]) -> T:
    """Read a YAML file into the dataclass `shape`."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise Invalid(f"it is over {MAX_YAML_BYTES:,} bytes; make it smaller")
        content = path.read_bytes()
        value: T = _convert(yaml.load(content, _StrictLoader), shape, "")
    except OSError as error:
        raise CourseError(f"{path}: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " It holds no-break spaces: retype them." * ("\xa0".encode() in content)
        hint += " Indent with spaces, not tabs." * ("\\t" in str(error.problem))
        raise CourseError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from error
    except yaml.YAMLError as error:
        raise CourseError(f"{path}: not readable as text. Save it as UTF-8.") from error
    except ValueError as error:
        raise CourseError(f"{path}: {error}.") from error
    return value


def _convert(value: Any, shape: Any, key: str) -> Any:
    """Innermost first: msgspec neither names a dict's key nor minds a dataclass's unknown one."""
    origin, parts, prefix = get_origin(shape), get_args(shape), f"{key}." if key else ""
    if type(None) in parts and value is not None:
        return _convert(value, parts[0], key)
    if origin is list and isinstance(value, list):
        for index, item in enumerate(value):
            _convert(item, parts[0], f"{key}[{index}]")
    elif origin is dict and isinstance(value, dict):
        for name, item in value.items():
            _convert(name, parts[0], key)
            _convert(item, parts[1], f"{prefix}{name}")
    elif dataclasses.is_dataclass(shape) and isinstance(value, dict):
        known = {field.name: field.type for field in dataclasses.fields(shape)}
        for name, item in value.items():
            if name not in known:
                raise Invalid(f"unknown key `{prefix}{name}`; the keys here are {', '.join(known)}")
            _convert(item, known[name], prefix + name)
    try:
        return msgspec.convert(value, shape, strict=False)  # a number in quotes is a number
    except msgspec.ValidationError as error:
        raise Invalid(_in_plain_words(str(error), value, shape, key)) from error


def _in_plain_words(error: str, value: Any, shape: Any, key: str) -> str:
    subject = f"`{key}`" if key else "the file"
    if missing := re.match(r"Object missing required field `(\w+)`", error):
        return f"the key `{key}{'.' * bool(key)}{missing[1]}` is missing; add it"
    if types := re.match(r"Expected `(.+)`, got `(\w+)`", error):
        wanted, got = types.groups()
        found = _TYPE_NAMES[got] if got in ("array", "object", "null") else repr(value)
        advice = "; put it in quotes" * (wanted == "str" and got in ("int", "float", "bool"))
        return f"{subject} must be {_TYPE_NAMES.get(wanted, wanted)}, but is {found}{advice}"
    if isinstance(value, int | float) and not abs(value) <= _LARGEST:
        return f"{subject} must be a finite number, not {value}"
    if get_origin(shape) is Annotated:
        return f"{subject} must be {get_args(shape)[1].description}, not {value!r}"
    return error if isinstance(value, dict) else f"{subject} cannot be {value!r}"
