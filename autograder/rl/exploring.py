"""Judges ε-greedy choices by how often each action is picked, with exact binomial tests."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from autograder.engine.suite.expect import Wrong, tolerance_for
from autograder.engine.text import number

# The chance that one tail of one test fails a correct solution. A run has under 5,000 tails.
FALSE_ALARM = 1e-10
_FITS = 1e-6  # a mistake that would make the counts this unlikely is ruled out
_FLOORS = {"max-starts-at-zero": 0, "finite-minus-infinity": -1e6}


class Rule(NamedTuple):
    """With probability ε a draw from `explored`, else one of `favoured`. Both mask rows of Q."""

    epsilon: float
    favoured: Any
    explored: Any


class Surprise(NamedTuple):
    what: str
    picked: int
    out_of: int
    low: float
    high: float


def tail(count: int, n: int, p: float, upper: bool, enough: float = math.inf) -> float:
    """P(X ≥ count), or P(X ≤ count), for X binomial. Summing stops once it passes `enough`."""
    if not 0 < p < 1:
        certain = n if p >= 1 else 0
        return float(certain >= count if upper else certain <= count)
    total, logs = 0.0, math.lgamma(n + 1)
    for k in range(count, n + 1) if upper else range(count, -1, -1):
        ways = logs - math.lgamma(k + 1) - math.lgamma(n - k + 1)
        term = math.exp(ways + k * math.log(p) + (n - k) * math.log1p(-p))
        total += term
        if total > enough or (term <= total * 1e-17 and (k > n * p) == upper):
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
    values, picked = _tally(np.asarray(actions, dtype=int), np.atleast_2d(values))
    level = FALSE_ALARM / max(len(actions), 1) if in_loop else FALSE_ALARM
    rule = Rule(epsilon, values == values.max(1, keepdims=True), np.ones(values.shape, bool))
    if not (surprise := next(_surprises(picked, rule, level), None)):
        return
    low, high = (round(surprise.out_of * p) for p in (surprise.low, surprise.high))
    raise Wrong(
        f"With epsilon {epsilon:g}, it picked {surprise.what} in {surprise.picked} of "
        f"{surprise.out_of} choices: expected about {low}{'' if low == high else f' to {high}'}.",
        symptoms=[
            mistake
            for mistake, other in _mistaken_rules(rule, values)
            if not any(_surprises(picked, other, _FITS))
        ],
        working=lambda: _working(picked, values, rule, in_loop),
    )


def _tally(actions: Any, values: Any) -> tuple[Any, Any]:
    """One row of each kind that some rule treats apart, and the choices made from such rows."""
    best = values.max(1, keepdims=True)
    traits = [values == best, values == values.min(1, keepdims=True), best > list(_FLOORS.values())]
    packed = np.ascontiguousarray(np.packbits(np.hstack(traits), axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
    halves = np.arange(len(actions)) >= len(actions) // 2
    shape = (2, len(examples), values.shape[1])
    cells = (halves * shape[1] + kinds) * shape[2] + actions
    return values[examples], np.bincount(cells, minlength=math.prod(shape)).reshape(shape)


def _surprises(picked: Any, rule: Rule, level: float) -> Iterator[Surprise]:
    """`picked` counts the choices by half of the run, by kind of row, and by action."""
    exploring = rule.epsilon * rule.explored / np.maximum(rule.explored.sum(1, keepdims=True), 1)
    high = exploring + (1 - rule.epsilon) * rule.favoured
    low = np.where(rule.favoured.sum(1, keepdims=True) == 1, high, exploring)  # ties go any way
    both = picked.sum(0)
    for a in range(both.shape[1]):
        yield from _unlikely(f"action {a}", both[:, a], both.sum(1), low[:, a], high[:, a], level)
    chance = 1 - rule.epsilon + (exploring * rule.favoured).sum(1)
    for part, when in [(both, ""), (picked[0], " early on"), (picked[1], " later")]:
        hits = (part * rule.favoured).sum(1)
        yield from _unlikely(f"a best action{when}", hits, part.sum(1), chance, chance, level)


def _unlikely(
    what: str, hits: Any, choices: Any, lows: Any, highs: Any, level: float
) -> Iterator[Surprise]:
    """One test for each group of choices that have the same chance."""
    groups: dict[tuple[float, float], tuple[int, int]] = {}
    for hit, n, low, high in zip(*(x.tolist() for x in (hits, choices, lows, highs)), strict=True):
        before = groups.get(chances := (round(low, 12), round(high, 12)), (0, 0))
        groups[chances] = (before[0] + hit, before[1] + n)
    for (low, high), (count, n) in groups.items():
        too_few = count < n * low and tail(count, n, low, upper=False, enough=level) < level
        too_many = count > n * high and tail(count, n, high, upper=True, enough=level) < level
        if too_few or too_many:
            yield Surprise(what, count, n, low, high)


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
    for mistake, floor in _FLOORS.items():
        above = values.max(1, keepdims=True) > floor
        yield mistake, rule._replace(favoured=np.where(above, rule.favoured, order == 0))


def _leaving_out_any_best(rule: Rule) -> Rule:
    """Every other action then has ε / (A − 1), as if ε were that much larger."""
    n_actions = rule.favoured.shape[1]
    return rule._replace(epsilon=min(1.0, rule.epsilon * n_actions / (n_actions - 1)))


def _working(picked: Any, values: Any, rule: Rule, in_loop: bool) -> str:
    n_actions = values.shape[1]
    share = rule.epsilon / n_actions
    lines = [
        f"exploring gives every action {rule.epsilon:g} / {n_actions} = {share:.3g}, "
        f"and the best get the other {1 - rule.epsilon:g}"
    ]
    if len(values) == 1:
        for a in range(n_actions):
            worth = "" if in_loop else f" (Q {number(values[0, a])})"
            best = ", best" if rule.favoured[0, a] else ""
            lines.append(
                f"action {a}{worth}{best}: your share {picked[..., a].sum() / picked.sum():.3f}"
            )
    return "\n".join(lines)
