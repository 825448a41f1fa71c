"""Strict YAML into dataclasses, with errors that name the file and the key.

pydantic would do this, but importing it costs more than all of a cold run's checks.
"""

import dataclasses
import math
import re
import types
import typing
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml

from autograder.errors import CourseError

T = TypeVar("T")
MAX_YAML_BYTES = 1_000_000
MAX_YAML_DEPTH = 30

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
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > MAX_YAML_DEPTH:
            raise Invalid(f"line {self.line + 1} is nested more than {MAX_YAML_DEPTH} deep")
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                line = key.start_mark.line + 1
                raise Invalid(f"the key `{key.value}` appears again on line {line}; keep one")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# YAML 1.1 would read 1e-6 as text.
_StrictLoader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]*\d[eE][-+]?\d+$"), list("-+.0123456789")
)


def parse(path: Path, shape: type[T]) -> T:
    """Read a YAML file into the dataclass `shape`."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise Invalid(f"it is over {MAX_YAML_BYTES:,} bytes; make it smaller")
        value: T = convert(yaml.load(path.read_bytes(), _StrictLoader), shape, "")
    except OSError as error:
        raise CourseError(f"{path}: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise CourseError(f"{path}, line {line}: not valid YAML: {error.problem}.") from error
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
        if not math.isfinite(value):
            raise Invalid(f"`{key}` must be a finite number, not {value}")
    elif type(value) is not wanted:
        found = _TYPE_NAMES[type(value)] if type(value) in (list, dict) else repr(value)
        subject = f"`{key}`" if key else "the file"
        found = "empty" if value is None else found
        raise Invalid(f"{subject} must be {_TYPE_NAMES[wanted]}, but is {found}")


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
