"""The arguments for one run of a check."""

from dataclasses import dataclass
from typing import Any

from autograder.engine.suite.stored import freeze


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    kind: str
    arguments: dict[str, Any]

    def frozen(self) -> dict[str, Any]:
        arguments = {name: freeze(value) for name, value in self.arguments.items()}
        return {"name": self.name, "kind": self.kind, "arguments": arguments}
