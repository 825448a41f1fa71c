"""Verdicts that serve the next submission too, in a space that does not grow with the class."""

from collections.abc import Hashable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Recent(dict[K, V]):
    def __init__(self, size: int) -> None:
        self.size = size

    def keep(self, key: K, value: V) -> V:
        """Makes room, if need be, by dropping whatever was kept longest ago."""
        self.pop(key, None)
        self[key] = value
        if len(self) > self.size:
            del self[next(iter(self))]
        return value
