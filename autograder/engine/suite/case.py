"""The arguments for one run of a check."""

import functools
import sys
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from autograder.engine.suite.stored import freeze
from autograder.sandbox.packing import pack


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    kind: str
    arguments: dict[str, Any]

    def given(self, names: list[str]) -> dict[str, Any]:
        """For one run. Arrays are read-only, but a tensor, a frame or a world must be copied."""
        wanted = {name: self.arguments[name] for name in names}
        return deepcopy(wanted) if self._holds_library_values else wanted

    @functools.cached_property
    def _holds_library_values(self) -> bool:
        loaded = [name.encode() for name in ("torch", "pandas", "gymnasium") if name in sys.modules]
        return bool(loaded) and any(map(pack(self.arguments).__contains__, [*loaded, b"_tensor"]))

    def frozen(self) -> dict[str, Any]:
        arguments = {name: freeze(value) for name, value in self.arguments.items()}
        return {"name": self.name, "kind": self.kind, "arguments": arguments}
