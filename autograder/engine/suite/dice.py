"""The source of chance for drawing cases."""

import math
import random
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class Redraw(Exception):
    """Raised by a recipe whose draw would not be a fair case. Says why."""


class Dice:
    """Builds only on `random.random`, the one stream that Python promises never to change."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed).random
        self.wishes = math.inf  # how many more draws `prefer` may turn down

    def prefer(self, holds: object, otherwise: str) -> None:
        """Redraws a case that is fair but shows little. At a domain's edge, such a one may do."""
        if not holds and self.wishes > 0:
            self.wishes -= 1
            raise Redraw(otherwise)

    def integer(self, below: int) -> int:
        return int(self.random() * below)

    def number(self, low: float, high: float, step: float = 0.01) -> float:
        """A multiple of `step` above `low`, so that a case can be worked by hand."""
        return float(f"{low + step * self.integer(round((high - low) / step) + 1):.12g}") + 0.0

    def numbers(
        self, shape: int | tuple[int, ...], low: float, high: float, step: float = 0.01
    ) -> NDArray[np.float64]:
        values = [self.number(low, high, step) for _ in range(int(np.prod(shape)))]
        return np.array(values).reshape(shape)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(len(options))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.random())

    def seed(self) -> int:
        return self.integer(2**48)
