"""What `assignment.yaml` may say. docs/manifest.md describes each key."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta

from autograder.course.schema import Count, Invalid, NotNegative, Percent, Positive

FORMAT = 1
SYSTEM_PYTHON = "3.10"  # that of Gradescope's default image
PYTHONS = ("3.10", "3.11", "3.12", "3.13", "3.14", "3.15")  # those that the engine has pins for

_NAME = r"^[^\W\d]\w*"
_KNOWN_FORMAT = f"{FORMAT} (a later format needs a newer Bellmark)"
Format = Annotated[int, Meta(ge=FORMAT, le=FORMAT, description=_KNOWN_FORMAT)]
Identifier = Annotated[str, Meta(pattern=rf"{_NAME}\Z", description="a Python name")]
GradedName = Annotated[  # also Class.method, and the name of a script
    str, Meta(pattern=rf"{_NAME}(\.{_NAME[1:]})?\Z", description="a Python name")
]
FileName = Annotated[
    str, Meta(pattern=rf"{_NAME}\.py\Z", description="a file name such as answers.py")
]
Python = Annotated[
    str,
    Meta(
        pattern=rf"^(system|{'|'.join(map(re.escape, PYTHONS))})\Z",
        description=f"one of {', '.join(PYTHONS)} or system",
    ),
]
CaseSets = dict[Identifier, list[dict[str, Any]]]


@dataclass(frozen=True)
class Points:
    public: NotNegative
    hidden: NotNegative


@dataclass(frozen=True)
class Limits:
    cpu_seconds: Positive = 3
    memory_mb: Count = 400


@dataclass(frozen=True)
class LateRule:
    percent_per_day: Percent
    grace_minutes: NotNegative = 0
    max_percent: Percent = 100


@dataclass(frozen=True)
class RateLimit:
    submissions: Count
    hours: Positive


@dataclass(frozen=True)
class Manifest:
    format: Format
    title: str
    files: dict[FileName, list[GradedName]]
    points: Points
    packages: list[Identifier] = field(default_factory=lambda: ["numpy"])
    limits: Limits = Limits()
    charge_once: bool = True
    late: LateRule | None = None
    rate_limit: RateLimit | None = None
    cases: CaseSets = field(default_factory=dict)
    hidden_cases: CaseSets = field(default_factory=dict)
    python: Python = "3.13"

    def __post_init__(self) -> None:
        if not self.functions:
            raise Invalid("`files` lists no function; name the ones that students write")
        for name in self.functions:
            if self.functions.count(name) > 1:
                raise Invalid(f"`files` lists the function {name} twice; keep one")

    @property
    def functions(self) -> list[str]:
        return [name for names in self.files.values() for name in names]

    @property
    def python_version(self) -> str:
        """The one that grades on Gradescope."""
        return SYSTEM_PYTHON if self.python == "system" else self.python

    def file_of(self, function: str) -> str:
        return self._file_by_function[function]

    @cached_property
    def _file_by_function(self) -> dict[str, str]:
        return {name: file for file, names in self.files.items() for name in names}


@dataclass(frozen=True)
class OwnCases:
    """`own_cases.yaml`, beside a suite: cases that a TA wrote out."""

    format: Format
    cases: CaseSets


@dataclass(frozen=True)
class CourseSettings:
    """`assignments/course.yaml`."""

    format: Format
    current: str
