"""Strict YAML into dataclasses, with errors that name the file and the key.

pydantic would do this, but importing it costs more than all of a cold run's checks.
"""

import dataclasses
import re
import sys
import types
import typing
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml

from autograder.errors import CourseError

T = TypeVar("T")
MAX_YAML_BYTES = 1_000_000
MAX_YAML_DEPTH = 30
MAX_YAML_VALUES = 500_000

Positive = Annotated[float, "above 0", lambda value: value > 0]
NotNegative = Annotated[float, "0 or more", lambda value: value >= 0]
Count = Annotated[int, "1 or more", lambda value: value >= 1]
Percent = Annotated[float, "from 0 to 100", lambda value: 0 <= value <= 100]

_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a set of `key: value` lines",
}


class Invalid(ValueError):
    """A value that breaks a rule. `parse` adds the file's name."""


class _StrictLoader(yaml.SafeLoader):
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


# YAML 1.1 would read 1e-6 as text.
_StrictLoader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]*\d[eE][-+]?\d+$"), list("-+.0123456789")
)


def parse(path: Path, shape: type[T]) -> T:
    """Read a YAML file into the dataclass `shape`."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise Invalid(f"it is over {MAX_YAML_BYTES:,} bytes; make it smaller")
        content = path.read_bytes()
        value: T = convert(yaml.load(content, _StrictLoader), shape, "")
    except OSError as error:
        raise CourseError(f"{path}: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " It holds no-break spaces: retype them." * ("\xa0".encode() in content)
        raise CourseError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from error
    except yaml.YAMLError as error:
        raise CourseError(f"{path}: not readable as text. Save it as UTF-8.") from error
    except ValueError as error:
        raise CourseError(f"{path}: {error}.") from error
    return value


def convert(value: Any, shape: Any, key: str) -> Any:
    """Check `value` against a type annotation. `key` is its place in the file."""
    origin, parts = typing.get_origin(shape), typing.get_args(shape)
    if shape is Any:
        return value
    if origin is Annotated:
        base, rule, holds = parts
        if not holds(converted := convert(value, base, key)):
            raise Invalid(f"`{key}` must be {rule}, not {value!r}")
        return converted
    if origin in (types.UnionType, typing.Union):
        return None if value is None else convert(value, parts[0], key)
    if dataclasses.is_dataclass(shape):
        return _convert_fields(convert(value, dict, key), shape, key)
    _require_type(value, origin or shape, key)
    if origin is list:
        return [convert(item, parts[0], f"{key}[{i}]") for i, item in enumerate(value)]
    if origin is dict:
        return {
            convert(name, parts[0], key): convert(item, parts[1], f"{key}.{name}")
            for name, item in value.items()
        }
    return value


def _require_type(value: Any, wanted: type, key: str) -> None:
    if wanted is float and type(value) in (int, float):
        if not abs(value) <= sys.float_info.max:
            raise Invalid(f"`{key}` must be a finite number, not {value}")
    elif type(value) is not wanted:
        found = _TYPE_NAMES[type(value)] if type(value) in (list, dict) else repr(value)
        subject = f"`{key}`" if key else "the file"
        found = "empty" if value is None else found
        advice = "; put it in quotes" if wanted is str and type(value) in (int, float, bool) else ""
        raise Invalid(f"{subject} must be {_TYPE_NAMES[wanted]}, but is {found}{advice}")


def _convert_fields(mapping: dict[Any, Any], shape: Any, key: str) -> Any:
    prefix = f"{key}." if key else ""
    fields = {field.name: field for field in dataclasses.fields(shape)}
    for name in mapping:
        if name not in fields:
            raise Invalid(f"unknown key `{prefix}{name}`; the keys here are {', '.join(fields)}")
    for name, field in fields.items():
        if name not in mapping and field.default is field.default_factory:  # neither is set
            raise Invalid(f"the key `{prefix}{name}` is missing; add it")
    return shape(**{n: convert(v, fields[n].type, prefix + n) for n, v in mapping.items()})
