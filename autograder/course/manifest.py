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
Package = Annotated[str, Meta(pattern=rf"{_NAME}(\.{_NAME[1:]})*\Z", description="a Python name")]
_PART = r"[^/\\:*?.\s][^/\\:*?\n]*"
FileName = Annotated[  # of a module, or of a file that is only collected
    str,
    Meta(
        pattern=rf"{_NAME}\.py\Z|^{_PART}\.(?![pP][yY]\Z)\w+\Z",
        description="a file name such as answers.py",
    ),
]
PlainFile = Annotated[str, Meta(pattern=rf"^{_PART}\Z", description="a file name such as essay.md")]
InnerPath = Annotated[
    str,
    Meta(
        pattern=rf"^{_PART}(/{_PART})*/?\Z",
        description="a file or folder in the solution's folder, such as util.py or data/maps",
    ),
]
Python = Annotated[
    str,
    Meta(
        pattern=rf"^(system|{'|'.join(map(re.escape, PYTHONS))})\Z",
        description=f"one of {', '.join(PYTHONS)} or system",
    ),
]
Visibility = Annotated[
    str,
    Meta(
        pattern=r"^(visible|hidden|after_due_date|after_published)\Z",
        description="one of visible, hidden, after_due_date or after_published",
    ),
]
_STAFF_ONLY = ("mistakes", "alternatives", "oracles.py", "harmless_mutants.yaml")
CaseSets = dict[Identifier, list[dict[str, Any]]]


@dataclass(frozen=True)
class Points:
    public: NotNegative
    hidden: NotNegative
    manual: NotNegative = 0  # which staff give on Gradescope

    @property
    def automatic(self) -> float:
        return round(self.public + self.hidden, 6)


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
class Ported:
    """The checks are a gradescope-utils suite, kept whole in hidden/."""

    tests: PlainFile = "tests"  # its folder there
    visibility: Visibility = "visible"  # of a test without @visibility


@dataclass(frozen=True)
class Manifest:
    format: Format
    title: str
    files: dict[FileName, list[GradedName]]
    points: Points
    packages: list[Package] = field(default_factory=lambda: ["numpy"])
    limits: Limits = Limits()
    charge_once: bool = True
    late: LateRule | None = None
    rate_limit: RateLimit | None = None
    cases: CaseSets = field(default_factory=dict)
    hidden_cases: CaseSets = field(default_factory=dict)
    python: Python = "3.13"
    provided: list[InnerPath] = field(default_factory=list)
    collected: list[PlainFile] = field(default_factory=list)
    forbidden: dict[GradedName, list[Package]] = field(default_factory=dict)
    hints: bool = True
    ported: Ported | None = None

    def __post_init__(self) -> None:
        self._settle_shorthands()
        if not self.functions:
            raise Invalid("`files` lists no function; name the ones that students write")
        for name in self.functions:
            if self.functions.count(name) > 1:
                raise Invalid(f"`files` lists the function {name} twice; keep one")
            if name.endswith(".py") and name not in self.files.get(name, ()):
                raise Invalid(f"`files` has {name} in another file; write `{name}: [{name}]`")
        for entry in self.provided:
            if entry in self.files:
                raise Invalid(
                    f"{entry} is under both `files` and `provided`; keep it under `files` if "
                    "students edit it, and under `provided` if not"
                )
            if entry.partition("/")[0].lower() in _STAFF_ONLY:
                raise Invalid(f"`provided` would hand out {entry}, which is secret; take it out")
        for name in self.forbidden:
            if name not in self.functions and name not in self.files:
                raise Invalid(
                    f"`forbidden` names {name}, which `files` does not list; "
                    f"use a file's name, or one of {', '.join(self.functions)}"
                )

    def _settle_shorthands(self) -> None:
        """`essay.md: []` in `files` is collected, and a submodule permits its whole package."""
        others = [file for file in self.files if not file.endswith(".py")]
        for file in filter(self.files.get, others):
            raise Invalid(f"only a .py file can be graded; to collect {file}, write `{file}: []`")
        packages = (each for name in self.packages for each in (name.partition(".")[0], name))
        vars(self).update(
            files={file: names for file, names in self.files.items() if file not in others},
            collected=list(dict.fromkeys([*self.collected, *others])),
            packages=list(dict.fromkeys(packages)),
            provided=[entry.rstrip("/") for entry in self.provided],
        )

    def forbidden_in(self, function: str) -> list[str]:
        """Its own bans, and those of its class and its file."""
        scopes = dict.fromkeys([function, function.partition(".")[0], self.file_of(function)])
        return [word for scope in scopes for word in self.forbidden.get(scope, ())]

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
