"""The Markov decision process that students are given."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from autograder.rl.layouts import cells_of

if TYPE_CHECKING:
    from autograder.engine.pictures import Figure

__all__ = ["MDP", "cells_of"]


@dataclass(eq=False)
class MDP:
    """`P` and `R` are indexed [s, a, s′]. A terminal state leads to itself with reward 0.

    A grid also has a `layout`, one text a row. Its states are the cells that are not walls,
    numbered in reading order.
    """

    P: NDArray[np.float64]
    R: NDArray[np.float64]
    gamma: float
    terminal: NDArray[np.bool_]
    layout: list[str] = field(default_factory=list)

    @property
    def n_states(self) -> int:
        return len(self.P)

    @property
    def n_actions(self) -> int:
        return int(self.P.shape[1])

    def outcomes(self, s: int, a: int) -> list[tuple[float, int, float]]:
        """(probability, next state, reward) for all that can follow."""
        return [
            (float(self.P[s, a, t]), int(t), float(self.R[s, a, t]))
            for t in np.flatnonzero(self.P[s, a])
        ]

    def figure(self, arguments: dict[str, Any], facts: dict[str, Any]) -> "Figure | None":
        """A grid draws its case or, given the `facts` of a Wrong, both answers side by side."""
        from autograder.rl.pictures import draw  # which no worker needs

        return draw(self, arguments, facts) if self.layout else None

    def describe(self) -> str:
        lines = [f"{self.n_states} states, {self.n_actions} actions, gamma {self.gamma:g}"]
        lines += [" ".join(row) for row in self.layout]
        for s in range(self.n_states):
            if self.terminal[s]:
                lines.append(f"s={s} is terminal")
                continue
            for a in range(self.n_actions):
                outcomes = (f"to {t} (P {p:g}, R {r:g})" for p, t, r in self.outcomes(s, a))
                lines.append(f"s={s} a={a}: {', '.join(outcomes)}")
        return "\n".join(lines)
