"""Families of seeded MDPs. Their numbers are short, so that small ones can be worked by hand."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.engine.suite.dice import Dice, Redraw
from autograder.engine.suite.expect import tolerance_for
from autograder.rl.grids import grid_mdp
from autograder.rl.layouts import CLIFF, OPEN, START, WALL
from autograder.rl.mdp import MDP
from autograder.rl.tables import from_gymnasium, from_outcomes, from_tables, require_size

Range = Sequence[float]
MAX_REWARD = 1e12
MAX_TERMS = 120_000  # that a case of a domain may make a planner add up


def pick(dice: Dice, value: float | Range, step: float = 0.01) -> float:
    """A number as given, or one drawn from [low, high]."""
    match value:
        case int() | float():
            return value
        case [int() | float() as low, int() | float() as high]:
            return dice.number(low, high, step)
    raise ValueError(f"{value!r} is neither a number nor a range such as [0.6, 0.7]")


def step_for(bounds: float | Range) -> float:
    """A power of ten that cuts the range into 20 to 200 parts."""
    if isinstance(bounds, int | float):
        return 1.0
    return float(10.0 ** np.floor(np.log10((bounds[1] - bounds[0]) / 20)))


def draw_values(
    dice: Dice, shape: int | tuple[int, ...], bounds: float | Range
) -> NDArray[np.float64]:
    if isinstance(bounds, int | float):
        return np.full(shape, float(bounds))
    step = step_for(bounds)
    low, high = (round(bound / step) * step for bound in bounds)
    return dice.numbers(shape, low, high, step)


def narrow_lead(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The same best action, now worth exactly 0, and ahead of the next by four tolerances."""
    second, best = np.unique(values)[-2:]
    return np.where(values == best, 0.0, values - second - 4 * tolerance_for(0)).round(6)


def unusual(dice: Dice, low: float, high: float) -> float:
    """Never a value that someone would hard-code."""
    while round(100 * (value := dice.number(low, high))) % 5 == 0:
        pass
    return value


def draw_utilities(dice: Dice, mdp: MDP) -> NDArray[np.float64]:
    """On the scale of the rewards, so that neither drowns the other in a lookahead."""
    rewards = mdp.R[(mdp.P > 0.01) & ~mdp.terminal[:, None, None]]
    varies = rewards.size and np.ptp(rewards)
    spread = (rewards.min() * 2, rewards.max() * 2) if varies else (-5, 5)
    return np.where(mdp.terminal, 0.0, draw_values(dice, mdp.n_states, spread))


def require_no_borderline(values: NDArray[np.float64]) -> None:
    """An action about one tolerance from the best would pass or fail by rounding."""
    best = values.max(axis=1, keepdims=True)
    gaps = (best - values) / tolerance_for(best)
    if ((gaps > 0.5) & (gaps < 2)).any():
        raise Redraw("an action is about one tolerance from the best")


def require_quick(mdp: MDP, sweeps: float | None = None) -> None:
    """Plain loops must get through this many sweeps, or as many as U takes to settle, at ease."""
    if sweeps is None:
        largest = max(1.0, np.abs(mdp.R * mdp.P).max())
        sweeps = 2 + np.log(1e-10 / largest) / np.log(max(mdp.gamma, 1e-9))
    if sweeps * mdp.P.size > MAX_TERMS:
        raise Redraw("plain loops would be slow")


def probabilities(dice: Dice, count: int, parts: int = 20) -> list[float]:
    """Multiples of 1 / parts that sum to 1, with one alone the largest."""
    parts = parts if count <= parts // 3 else 50 * count
    while True:
        cuts = sorted(dice.shuffled(range(1, parts))[: count - 1])
        shares = np.diff([0, *cuts, parts])
        if np.sum(shares == shares.max()) == 1:
            return [float(share) / parts for share in shares]


def random_mdp(
    dice: Dice,
    gamma: float,
    states: int,
    actions: int,
    outcomes: int = 2,
    rewards: float | Range = (-5, 5),
    terminals: int = 0,
    self_loops: bool = False,
    rare: float = 0,
    absorbing: bool = False,
    unreachable: float = 0,
) -> MDP:
    """Sparse, unless `outcomes` is `states`. A `rare` outcome pays enough to count.

    With `absorbing`, two states look terminal and are not: state 0 is never left but goes on
    paying, and in state 1 action 0 waits at no cost. `unreachable` is R wherever P is 0.
    """
    require_size(states, actions)
    if states == 1 and (rare or absorbing):
        raise Redraw("a rare outcome or an absorbing state needs a second state")

    def draw(s: int) -> list[tuple[float, int, float, bool]]:
        targets = dice.shuffled(range(states))
        if self_loops:
            targets.sort(key=lambda t: t != s)
        chances = probabilities(dice, min(outcomes, states - bool(rare)))
        paid = [pick(dice, rewards, step_for(rewards)) for _ in chances]
        if rare:
            chances = [chances[0] - rare, *chances[1:], rare]
            paid.append(round(pick(dice, rewards, step_for(rewards)) / rare / 10))
        ends = [t >= states - terminals for t in targets]
        return list(zip(chances, targets, paid, ends, strict=False))

    table = [[draw(s) for _ in range(actions)] for s in range(states)]
    if absorbing:
        table[0] = [[(1.0, 0, reward, False)] for (_, _, reward, _), *_ in table[0]]
        table[1][0] = [(1.0, 1, 0.0, False)]
    mdp = from_outcomes(table, gamma)
    if rare and np.abs(mdp.R).max() > MAX_REWARD:
        raise Redraw("the rare outcome would have to pay too much")
    mdp.R[(mdp.P == 0) & ~mdp.terminal[:, None, None]] = unreachable
    return mdp


def chain_mdp(dice: Dice, gamma: float, states: int, slip: float | Range = (0.05, 0.2)) -> MDP:
    """Action 0 steps back for a small reward. Action 1 mostly steps on, towards a far prize."""
    require_size(states, 2)
    slip, last = pick(dice, slip), states - 1
    prize = round(dice.number(4, 9, 0.5) / (gamma * (1 - slip)) ** (states - 2), 1)
    table = [
        [
            [(1.0, max(s - 1, 0), dice.number(0.1, 0.4), False)],
            [
                (1 - slip, min(s + 1, last), prize if s + 1 == last else 0.0, s + 1 == last),
                (slip, s, dice.number(-0.9, -0.1, 0.1), False),
            ],
        ]
        for s in range(states)
    ]
    return from_outcomes(table, gamma)


def slippery_grid(
    dice: Dice,
    gamma: float,
    layout: str | Sequence[str] | None = None,
    rows: int = 3,
    columns: int = 4,
    slip: float | Range = 0.2,
    living: float | Range = -0.04,
    **rewards: Any,
) -> MDP:
    """The given layout, or else a start, a goal, a pit and some walls placed by chance."""
    if layout is None:
        require_size(rows * columns, 4)
        marks = f"{START}GX{WALL * (rows * columns // 8)}".ljust(rows * columns, OPEN)
        cells = "".join(dice.shuffled(marks))
        layout = [cells[row * columns : (row + 1) * columns] for row in range(rows)]
    return grid_mdp(layout, gamma, pick(dice, slip, 0.02), pick(dice, living), **rewards)


def cliff_mdp(
    dice: Dice,
    gamma: float,
    rows: int = 3,
    columns: int = 4,
    slip: float | Range = 0,
    fall: float | Range = -100,
) -> MDP:
    """Every move costs 1, and the short way to the goal runs along a cliff."""
    layout = [OPEN * columns] * (rows - 1) + [f"{START}{CLIFF * (columns - 2)}G"]
    return grid_mdp(layout, gamma, pick(dice, slip, 0.02), -1, {"G": -1}, pick(dice, fall, 1))


def _written(build: Callable[..., MDP]) -> Callable[..., MDP]:
    return lambda dice, gamma, **options: build(gamma=gamma, **options)


FAMILIES: dict[str, Callable[..., MDP]] = {
    "random": random_mdp,
    "chain": chain_mdp,
    "grid": slippery_grid,
    "cliff": cliff_mdp,
    "tables": _written(from_tables),
    "gymnasium": _written(from_gymnasium),
}


def draw_mdp(dice: Dice, family: str, gamma: float | Range, **options: Any) -> MDP:
    """Raises ValueError or TypeError, naming the option, if one is wrong."""
    if str(family).lower() not in FAMILIES:
        raise ValueError(f"there is no family {family!r}; choose from {', '.join(FAMILIES)}")
    if not 0 <= (gamma := pick(dice, gamma)) < 1:
        raise ValueError(f"gamma is {gamma}, but must be at least 0 and below 1")
    return FAMILIES[family.lower()](dice, float(gamma), **options)
