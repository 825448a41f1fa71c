"""MDPs from tables that someone wrote out, with errors that name the entry."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from autograder.rl.mdp import MDP

MAX_ENTRIES = 2_000_000
Outcomes = Sequence[tuple[float, int, float, bool]]  # probability, next state, reward, terminated


def require_size(n_states: int, n_actions: int) -> None:
    if n_states < 1 or n_actions < 1 or n_states * n_actions * n_states > MAX_ENTRIES:
        raise ValueError(
            f"{n_states} states and {n_actions} actions do not give P from 1 to "
            f"{MAX_ENTRIES:,} entries"
        )


def from_tables(P: Any, R: Any, gamma: float, terminal: Sequence[int] = ()) -> MDP:
    """`P` and `R` are nested lists indexed [s][a][s′]. `terminal` lists states."""
    if not (isinstance(P, list) and P and isinstance(P[0], list)):
        raise ValueError("P must be a list for each state of a list for each action")
    shape = (len(P), len(P[0]), len(P))
    require_size(*shape[:2])
    for name, table in (("P", P), ("R", R)):
        _require_shape(table, shape, name)
    for s in terminal:
        if type(s) is not int or not 0 <= s < shape[0]:
            raise ValueError(f"terminal lists {s!r}, which is not a state from 0 to {shape[0] - 1}")
    ends = np.isin(np.arange(shape[0]), terminal)
    return checked(MDP(np.array(P, float), np.array(R, float), gamma, ends))


def _require_shape(table: Any, shape: tuple[int, ...], name: str) -> None:
    if not shape:
        if type(table) not in (int, float) or not np.isfinite(float(table)):
            raise ValueError(f"{name} is {table!r}, which is not a finite number")
    elif not isinstance(table, list) or len(table) != shape[0]:
        raise ValueError(f"{name} must be a list of {shape[0]} entries")
    else:
        for index, part in enumerate(table):
            _require_shape(part, shape[1:], f"{name}[{index}]")


def from_outcomes(table: Mapping[int, Any] | Sequence[Any], gamma: float) -> MDP:
    """From Gymnasium's form, in which table[s][a] lists Outcomes.

    Outcomes with the same next state become one, with their average reward.
    """
    n_states, n_actions = len(table), len(table[0])
    require_size(n_states, n_actions)
    P, paid = np.zeros((2, n_states, n_actions, n_states))
    terminal = np.zeros(n_states, bool)
    for s, a in np.ndindex(n_states, n_actions):
        for p, following, reward, terminated in table[s][a]:
            P[s, a, following] += p
            paid[s, a, following] += p * reward
            terminal[following] |= bool(terminated and p)
    R = np.divide(paid, P, out=np.zeros_like(P), where=P > 0)
    P[terminal], R[terminal] = np.eye(n_states)[terminal, None], 0
    return checked(MDP(_tidy(P), _tidy(R), gamma, terminal))


def _tidy(table: Any) -> Any:
    """0.1 + 0.2 should read as 0.3."""
    tidy = np.zeros_like(table)
    tidy[table != 0] = [float(f"{value:.14g}") for value in table[table != 0]]
    return tidy


def from_gymnasium(id: str, gamma: float, options: Mapping[str, Any] | None = None) -> MDP:
    try:
        import gymnasium
    except ImportError:
        raise ValueError("this case needs Gymnasium: run `pip install gymnasium`") from None
    try:
        world: Any = gymnasium.make(id, **(options or {})).unwrapped
    except gymnasium.error.Error as error:
        raise ValueError(f"Gymnasium cannot make {id}: {error}") from error
    if not hasattr(world, "P"):
        raise ValueError(f"{id} has no table of transitions; use a toy-text environment")
    return from_outcomes(world.P, gamma)


def checked(mdp: MDP) -> MDP:
    for s, a, t in np.argwhere(mdp.P < 0)[:1]:
        raise ValueError(f"P[{s}][{a}][{t}] is {mdp.P[s, a, t]:g}, but cannot be negative")
    for s, a in np.argwhere(np.abs(mdp.P.sum(2) - 1) > 1e-9)[:1]:
        raise ValueError(f"P[{s}][{a}] sums to {mdp.P[s, a].sum():.10g}, but must sum to 1")
    for s in np.flatnonzero(mdp.terminal):
        for a in np.flatnonzero((mdp.P[s, :, s] != 1) | mdp.R[s].any(1))[:1]:
            raise ValueError(
                f"state {s} is terminal, so P[{s}][{a}][{s}] must be 1 and R[{s}][{a}] all 0"
            )
    return mdp
