"""For students: build a grid, run your own planner or learner on it, and see the result drawn."""

import builtins
import shutil
import sys
from typing import Any

import numpy as np

from autograder.engine.pictures import Figure
from autograder.engine.suite.expect import Wrong, as_array
from autograder.rl.grids import grid_mdp, start_of
from autograder.rl.judges import as_actions
from autograder.rl.mdp import MDP
from autograder.rl.pictures import draw, grid, legend
from autograder.rl.worlds import SimulatedWorld

__all__ = ["grid_mdp", "show", "world"]


def world(mdp: MDP, episode_limit: int = 100, seed: int = 0) -> SimulatedWorld:
    """The grid as an `env` for a learner. Each episode starts at S."""
    return SimulatedWorld(mdp, [start_of(mdp.layout)], episode_limit, sys.maxsize, seed)


def show(mdp: MDP, values: Any = None, policy: Any = None) -> None:
    """Draws U or Q, and a policy, on the grid. With neither, it draws the rewards.

    For Q, each cell has its best value and, unless a policy is given, its best action.
    """
    from autograder.reporting import drawing

    if not getattr(mdp, "layout", None):
        raise ValueError("show needs a grid first. Make one with grid_mdp.")
    try:
        figure = _figure(mdp, values, policy)
    except Wrong as wrong:
        raise ValueError(str(wrong)) from None
    text = drawing.as_text(figure, shutil.get_terminal_size().columns)
    if hasattr(vars(builtins).get("get_ipython", object)(), "kernel"):
        page = {"text/html": drawing.as_html(figure), "text/plain": text}
        vars(builtins)["display"](page, raw=True)
    else:
        print(text)


def _figure(mdp: MDP, values: Any, policy: Any) -> Figure:
    if values is None and policy is None and (rewards := draw(mdp, {}, {})):
        return rewards
    titles = []
    if policy is not None:
        policy = as_actions(policy, (mdp.n_states,), mdp.n_actions, "policy")
    if values is not None and _is_q(values):
        Q = as_array(values, (mdp.n_states, mdp.n_actions), "Q")
        values, policy = Q.max(axis=1), Q.argmax(axis=1) if policy is None else policy
        titles.append("best Q")
    elif values is not None:
        values = as_array(values, (mdp.n_states,), "U")
        titles.append("U")
    title = " and ".join([*titles, *["policy"] * (policy is not None)])
    return Figure("", legend(mdp), [grid(mdp, title[0].upper() + title[1:], values, policy)])


def _is_q(values: Any) -> bool:
    if isinstance(values, dict):  # a defaultdict may lack rows, so one entry has to tell
        key, first = next(iter(values.items()), (0, 0))
        return isinstance(key, tuple) or isinstance(first, dict) or np.ndim(first) > 0
    return as_array(values, None, "U or Q").ndim > 1
