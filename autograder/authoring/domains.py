"""A domain: the ranges of a recipe's options, and the kinds of case that lie at their edges."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from autograder.engine.suite.dice import Dice

_USUAL = 10  # numbers up to this are ordinary, and can be worked by hand


class Region(NamedTuple):
    """Part of an option's range. `name` is what students are told, and is empty if ordinary."""

    name: str
    value: Any
    high: float | None = None  # if given, the value is drawn from `value` up to this

    def draw(self, dice: Dice) -> Any:
        if self.high is None:
            return self.value
        if isinstance(self.value, int):
            return self.value + dice.integer(int(self.high) - self.value + 1)
        return dice.number(self.value, self.high, (self.high - self.value) / 60)


class Kind(NamedTuple):
    """A region for each option. Every case of a kind has the same edges, and other numbers."""

    regions: dict[str, Region]

    @property
    def edges(self) -> list[str]:
        return [region.name for region in self.regions.values() if region.name]

    @property
    def name(self) -> str:
        return " + ".join(self.edges) or "ordinary"

    def draw(self, dice: Dice) -> dict[str, Any]:
        return {option: region.draw(dice) for option, region in self.regions.items()}


def kinds_in(domain: Mapping[str, Any], count: int, dice: Dice) -> list[Kind]:
    """Each edge by itself, then several at once. Raises ValueError if an option is wrong."""
    if taken := domain.keys() & {"kind", "name", "count", "dice"}:
        raise ValueError(f"`{min(taken)}` cannot be an option in a domain; call it something else")
    regions = {option: _regions(option, values) for option, values in domain.items()}
    ordinary = {option: found[0] for option, found in regions.items()}
    edges = [(option, edge) for option, found in regions.items() for edge in found[1:]]
    if count <= len(edges):
        raise ValueError(f"the domain has {len(edges)} edges, so count must be more than that")
    kinds = [Kind(ordinary), *(Kind(ordinary | {option: edge}) for option, edge in edges)]
    for _ in range(10 * count):
        mixed = dict(dice.shuffled(edges)[: dice.choice([2, 3, 3, 4])])
        if len(kinds) < count and Kind(ordinary | mixed) not in kinds:
            kinds.append(Kind(ordinary | mixed))
    return kinds


def _regions(option: str, values: Any) -> list[Region]:
    """The ordinary one comes first."""
    match values:
        case dict() if values:
            return [
                Region(str(name) if position else "", value)
                for position, (name, value) in enumerate(values.items())
            ]
        case [low, high] if _is_number(low) and _is_number(high) and low < high:
            whole = isinstance(low, int) and isinstance(high, int)
            cast = int if whole else float
            found = _regions_between(option.replace("_", " "), cast(low), cast(high), whole)
            return [Region(name, *map(cast, ends)) for name, *ends in found]
        case list() | dict():
            raise ValueError(
                f"in the domain, {option} is {values!r}. Write a range as [low, high], and "
                "choices by name, as in {usual: 1, none at all: 0}"
            )
    return [Region("", values)]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _regions_between(name: str, low: float, high: float, whole: bool) -> Iterator[tuple[Any, ...]]:
    start, end = max(low, -_USUAL), min(high, _USUAL)
    if start >= end:  # no number in it is small
        start, end = (low, min(high, 3 * low)) if low > 0 else (max(low, 3 * high), high)
    margin = (end - start) / 5
    usual = (start + margin, end - margin)
    yield ("", *(map(round, usual) if whole else (float(f"{x:.12g}") for x in usual)))
    for edge in dict.fromkeys([low, 0, 1, high]):
        if low <= edge <= high:
            yield f"{name} {edge:,.10g}", edge
    if not whole and low <= 0 < high:
        yield f"{name} near 0", min(high, 1) * 2e-4, min(high, 1) * 8e-4
    for far, beyond in ((high, "over"), (low, "under")):
        middle = round(math.copysign(math.sqrt(abs(far)), far))
        for near, limit in ((round(far * 0.4), far), (middle, 4 * middle)):
            if min(abs(near), abs(far) / _USUAL) > 2 * _USUAL and low <= near <= high:
                yield f"{name} {beyond} {near:,.10g}", *sorted([near, limit])
