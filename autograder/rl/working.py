"""Writes sums out with their numbers in, for checking by hand. It computes none of them."""

from collections.abc import Sequence
from typing import Any

from autograder.engine.text import number
from autograder.rl.mdp import MDP

_MAX_TERMS = 5


def operand(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def lookahead_sum(mdp: MDP, s: int, a: int, U: Any) -> str:
    terms = [
        f"{number(p)} * ({number(r)} + {number(mdp.gamma)} * {operand(U[t])})"
        for p, t, r in mdp.outcomes(s, a)
    ]
    return " + ".join(terms if len(terms) <= _MAX_TERMS else [*terms[:_MAX_TERMS], "..."])


def update_sum(Q: Any, step: Sequence[Any], alpha: str, gamma: float) -> str:
    return td_sum(Q, step, alpha, gamma, f"max({', '.join(map(number, Q[step[3]]))})")


def td_sum(Q: Any, step: Sequence[Any], alpha: str, gamma: float, next_value: str) -> str:
    s, a, r, _, terminated = step
    future = "" if terminated else f" + {number(gamma)} * {next_value}"
    return f"{number(Q[s, a])} + {alpha} * ({number(r)}{future} - {operand(Q[s, a])})"


def dot_sum(first: Any, second: Any) -> str:
    return " + ".join(f"{operand(x)} * {operand(y)}" for x, y in zip(first, second, strict=True))
