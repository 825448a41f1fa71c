"""Judges ε-greedy choices by how often each action is picked, with exact binomial tests."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from autograder.engine.expect import Wrong, tolerance_for
from autograder.engine.text import number

# The chance that one tail of one test fails a correct solution. A run has under 5,000 tails.
FALSE_ALARM = 1e-10
_FITS = 1e-6  # a mistake that would make the counts this unlikely is ruled out


class Rule(NamedTuple):
    """With probability ε a draw from `explored`, else one of `favoured`. Both are (steps, A)."""

    epsilon: float
    favoured: Any
    explored: Any


class Surprise(NamedTuple):
    what: str
    count: int
    out_of: int
    low: float
    high: float


def tail(count: int, n: int, p: float, upper: bool) -> float:
    """P(X ≥ count), or P(X ≤ count), for X binomial."""
    if not 0 < p < 1:
        certain = n if p >= 1 else 0
        return float(certain >= count if upper else certain <= count)
    total, logs = 0.0, math.lgamma(n + 1)
    for k in range(count, n + 1) if upper else range(count, -1, -1):
        ways = logs - math.lgamma(k + 1) - math.lgamma(n - k + 1)
        term = math.exp(ways + k * math.log(p) + (n - k) * math.log1p(-p))
        total += term
        if term <= total * 1e-17 and (k > n * p) == upper:
            break
    return total


def has_clear_best(values: Any) -> Any:
    """For each row, whether rounding could not change which action is best."""
    second, best = np.sort(values, axis=1)[:, -2:].T
    return best - second > 10 * tolerance_for(best)


def expect_epsilon_greedy(actions: Any, values: Any, epsilon: float, in_loop: bool = False) -> None:
    """`values` is Q[s] for all the choices, or one row for each.

    In a loop, the number of choices that count depends on earlier ones, so each test allows for
    every number that it could have been.
    """
    actions = np.asarray(actions)
    values = np.broadcast_to(values, (len(actions), np.shape(values)[-1]))
    level = FALSE_ALARM / max(len(actions), 1) if in_loop else FALSE_ALARM
    rule = Rule(epsilon, values == values.max(1, keepdims=True), np.ones(values.shape, bool))
    if not (surprise := next(_surprises(actions, rule, level), None)):
        return
    low, high = (round(surprise.out_of * p) for p in (surprise.low, surprise.high))
    raise Wrong(
        f"With epsilon {epsilon:g}, it picked {surprise.what} in {surprise.count} of "
        f"{surprise.out_of} choices: expected about {low}{'' if low == high else f' to {high}'}.",
        symptoms=[
            mistake
            for mistake, other in _mistaken_rules(rule, values)
            if not any(_surprises(actions, other, _FITS))
        ],
        working=lambda: _working(actions, values, rule, in_loop),
    )


def _surprises(actions: Any, rule: Rule, level: float) -> Iterator[Surprise]:
    picked = actions[:, None] == np.arange(rule.favoured.shape[1])
    exploring = rule.epsilon * rule.explored / np.maximum(rule.explored.sum(1, keepdims=True), 1)
    high = exploring + (1 - rule.epsilon) * rule.favoured
    low = np.where(rule.favoured.sum(1, keepdims=True) == 1, high, exploring)  # ties go any way
    for a in range(picked.shape[1]):
        yield from _unlikely(f"action {a}", picked[:, a], low[:, a], high[:, a], level)
    favoured = (picked & rule.favoured).any(1)
    chance = 1 - rule.epsilon + (exploring * rule.favoured).sum(1)
    half = len(actions) // 2
    for part, when in [
        (slice(None), ""),
        (slice(half), " early on"),
        (slice(half, None), " later"),
    ]:
        yield from _unlikely(
            f"a best action{when}", favoured[part], chance[part], chance[part], level
        )


def _unlikely(what: str, hits: Any, low: Any, high: Any, level: float) -> Iterator[Surprise]:
    """One test for each group of choices that have the same chance."""
    chances = np.round(low, 12) + 1j * np.round(high, 12)
    for chance in set(chances.tolist()):
        group = chances == chance
        count, n = int(hits[group].sum()), int(group.sum())
        too_few = count < n * chance.real and tail(count, n, chance.real, upper=False) < level
        too_many = count > n * chance.imag and tail(count, n, chance.imag, upper=True) < level
        if too_few or too_many:
            yield Surprise(what, count, n, chance.real, chance.imag)


def _mistaken_rules(rule: Rule, values: Any) -> Iterator[tuple[str, Rule]]:
    order = np.arange(values.shape[1])
    yield "epsilon-inverted", rule._replace(epsilon=1 - rule.epsilon)
    yield "never-explores", rule._replace(epsilon=0)
    yield "always-explores", rule._replace(epsilon=1)
    yield "picks-worst-action", rule._replace(favoured=values == values.min(1, keepdims=True))
    for left_out in (order[-1], order[0]):
        yield (
            "last-action-never-explored",
            rule._replace(explored=rule.explored & (order != left_out)),
        )
    first_best = order == rule.favoured.argmax(1)[:, None]
    last_best = order == order[-1] - rule.favoured[:, ::-1].argmax(1)[:, None]
    for best in (first_best, last_best, rule.favoured):
        yield "explores-only-non-greedy", rule._replace(explored=~best)
    if (rule.favoured.sum(1) > 1).any():  # the one left out may be any of the best
        yield "explores-only-non-greedy", _leaving_out_any_best(rule)
    for mistake, floor in [("max-starts-at-zero", 0), ("finite-minus-infinity", -1e6)]:
        above = values.max(1, keepdims=True) > floor
        yield mistake, rule._replace(favoured=np.where(above, rule.favoured, order == 0))


def _leaving_out_any_best(rule: Rule) -> Rule:
    """Every other action then has ε / (A − 1), as if ε were that much larger."""
    n_actions = rule.favoured.shape[1]
    return rule._replace(epsilon=min(1.0, rule.epsilon * n_actions / (n_actions - 1)))


def _working(actions: Any, values: Any, rule: Rule, in_loop: bool) -> str:
    n_actions = values.shape[1]
    share = rule.epsilon / n_actions
    lines = [
        f"exploring gives every action {rule.epsilon:g} / {n_actions} = {share:.3g}, "
        f"and the best get the other {1 - rule.epsilon:g}"
    ]
    if (values == values[0]).all():
        for a in range(n_actions):
            worth = "" if in_loop else f" (Q {number(values[0, a])})"
            best = ", best" if rule.favoured[0, a] else ""
            lines.append(f"action {a}{worth}{best}: your share {np.mean(actions == a):.3f}")
    return "\n".join(lines)
