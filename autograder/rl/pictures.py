"""Lays utilities, policies and action values out on the cells of a grid world."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from autograder.engine.pictures import Cell, Figure, Grid, Value
from autograder.engine.suite.expect import Wrong, as_array, expect_close
from autograder.rl.judges import as_actions, expect_policy
from autograder.rl.layouts import CLIFF, MOVES, OPEN, START, WALL, cells_of

DIRECTIONS = list(MOVES)
YOURS, EXPECTED = "Yours", "Expected"


class GridWorld(Protocol):
    """What a picture reads of an MDP."""

    P: Any
    R: Any
    terminal: Any
    layout: list[str]

    @property
    def n_states(self) -> int: ...

    @property
    def n_actions(self) -> int: ...


def draw(mdp: GridWorld, arguments: dict[str, Any], facts: dict[str, Any]) -> Figure | None:
    """The case itself or, given the facts of a Wrong, the answer beside the expected one."""
    policy: Any = arguments.get("policy")
    policy = policy if np.shape(policy) == (mdp.n_states,) else None
    if not facts:
        return _case(mdp, arguments.get("U"), policy)
    if "pair" in facts and "ending" in facts:
        try:
            return compare_endings(mdp, facts["pair"], facts["ending"])
        except Wrong:
            policy = None  # half of the pair cannot be drawn, and the other may be
    if not facts.keys() >= {"name", "got", "expected", "wrong"}:
        return None
    got, expected, wrong = (np.asarray(facts[key]) for key in ("got", "expected", "wrong"))
    if got.shape not in ((mdp.n_states,), (mdp.n_states, mdp.n_actions)):
        return None
    if got.dtype.kind == "i" and got.ndim == 1:
        yours = grid(mdp, YOURS, policy=got, wrong_actions=wrong)
        return _beside(yours, grid(mdp, EXPECTED, policy=expected), "Arrows show the policy.")
    caption = f"Numbers show {facts['name']}"
    if got.ndim == 2:
        caption, policy = f"{caption}, for each direction", None
    elif policy is not None:
        caption += ", and arrows the policy that was given"
    yours = grid(mdp, YOURS, got, policy, wrong)
    return _beside(yours, grid(mdp, EXPECTED, expected, policy), f"{caption}.")


def compare_endings(mdp: GridWorld, pair: Sequence[Any], ending: Sequence[Any]) -> Figure:
    """(U, policy) beside the right (U, policy, action values). Raises Wrong if it is malformed."""
    U = as_array(pair[0], (mdp.n_states,), "U")
    policy = as_actions(pair[1], (mdp.n_states,), mdp.n_actions, "policy")
    right_U, right_policy, values = ending
    wrong = _wrong_entries(lambda: expect_close(U, right_U))
    wrong_actions = _wrong_entries(lambda: expect_policy(policy, right_policy, values))
    yours = grid(mdp, YOURS, U, policy, wrong, wrong_actions)
    caption = "Numbers show U, and arrows the policy."
    return _beside(yours, grid(mdp, EXPECTED, right_U, right_policy), caption)


def _beside(yours: Grid, expected: Grid, caption: str) -> Figure:
    pairs = zip(yours.cells, expected.cells, strict=True)
    if any(mine.arrow != right.arrow and not mine.arrow_is_wrong for mine, right in pairs):
        caption += " An unmarked arrow that differs is just as good."
    return Figure("", caption, [yours, expected])


def _wrong_entries(judge: Callable[[], None]) -> Any:
    try:
        judge()
    except Wrong as failure:
        return failure.facts["wrong"]
    return None


def grid(
    mdp: GridWorld,
    title: str,
    values: Any = None,
    policy: Any = None,
    wrong: Any = None,
    wrong_actions: Any = None,
) -> Grid:
    """`values` has shape (S,) or (S, A), and so has the mask `wrong`."""
    wrong = np.zeros(np.shape(values), bool) if wrong is None else wrong
    wrong_actions = np.zeros(mdp.n_states, bool) if wrong_actions is None else wrong_actions

    def cell(s: int, label: str) -> Cell:
        shown: tuple[Value, ...] = ()
        if np.ndim(values) == 1:
            shown = (Value(values[s].item(), "", bool(wrong[s])),)
        elif np.ndim(values) == 2:
            shown = tuple(map(Value, values[s].tolist(), DIRECTIONS, wrong[s].tolist()))
        has_arrow = policy is not None and (not mdp.terminal[s] or wrong_actions[s])
        arrow = DIRECTIONS[int(policy[s])] if has_arrow else ""
        return Cell(label, shown, arrow, bool(wrong_actions[s]))

    return _laid_out(mdp, title, cell)


def _laid_out(mdp: GridWorld, title: str, cell: Callable[[int, str], Cell]) -> Grid:
    rows: list[list[Cell | None]] = [[None] * len(row) for row in mdp.layout]
    for s, (row, column) in enumerate(cells_of(mdp.layout)):
        rows[row][column] = cell(s, f"{s} {mdp.layout[row][column]}".removesuffix(f" {OPEN}"))
    return Grid(title, rows)


def _case(mdp: GridWorld, U: Any, policy: Any) -> Figure:
    rewards = _laid_out(mdp, "Reward for moving in", lambda s, label: Cell(label, _pay(mdp, s)))
    panels = [rewards._replace(scale="reward")]
    U = U if np.shape(U) == (mdp.n_states,) else None
    if given := [name for name, value in (("U", U), ("policy", policy)) if value is not None]:
        panels.append(grid(mdp, f"The given {' and '.join(given)}", U, policy))
    return Figure("", legend(mdp), panels)


def _pay(mdp: GridWorld, s: int) -> tuple[Value, ...]:
    """What a move into this cell pays, if there is one."""
    cells, marks = cells_of(mdp.layout), "".join(mdp.layout).replace(WALL, "")
    landing = marks.index(START) if marks[s] == CLIFF else s
    moves = [
        (origin, a)
        for origin, (row, column) in enumerate(cells)
        for a, (down, right) in enumerate(MOVES.values())
        if (row + down, column + right) == cells[s] and mdp.P[origin, a, landing]
    ]
    # Next to the start, R averages a fall with a slip that also ends there.
    moves.sort(key=lambda move: marks[move[0]] != OPEN)
    return tuple(Value(float(mdp.R[origin, a, landing])) for origin, a in moves[:1])


def legend(mdp: GridWorld) -> str:
    marks = "".join(mdp.layout)
    states = marks.replace(WALL, "")
    meanings = {START: "is the start", CLIFF: f"is a cliff, and leads back to {START}"}
    exits = {states[s]: "ends the episode" for s in np.flatnonzero(mdp.terminal)}
    pays = {
        states[s]: v.number for s in np.flatnonzero(mdp.terminal).tolist() for v in _pay(mdp, s)
    }
    for mark, pay in pays.items():
        is_goal = all(pay > pays[other] for other in pays if other != mark)
        exits[mark] = f"{'is the goal: it ' * is_goal}pays {pay:g} and {exits[mark]}"
    meanings |= exits
    actions = ", ".join(f"{a} {direction}" for a, direction in enumerate(DIRECTIONS))
    notes = [f"{mark} {meaning}." for mark, meaning in meanings.items() if mark in marks]
    return " ".join(["Each cell has its state's number.", *notes, f"The actions are {actions}."])
