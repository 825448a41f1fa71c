"""Finds the first iteration at which a planner goes wrong, or how its stopping rule does."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from autograder.engine.suite.expect import Wrong, as_array, as_pair
from autograder.engine.text import number
from autograder.rl.judges import as_actions
from autograder.rl.mdp import MDP
from autograder.rl.stepping import differs, first_count, row
from autograder.rl.working import lookahead_sum


class Iterate(NamedTuple):
    U: Any
    policy: Any


class Planner:
    """`run(k)` is the student's (U, policy) with max_iterations=k.

    `history` is the right U, policy and lookahead after 0, 1, 2, ... iterations, as far as it
    goes. With `keeps_policy` it is policy iteration, and otherwise value iteration.
    """

    def __init__(
        self, run: Callable[[int], Any], mdp: MDP, history: Sequence[Any], keeps_policy: bool
    ) -> None:
        self._run, self._mdp, self._keeps_policy = run, mdp, keeps_policy
        self._U, self._policies, self._values = history
        self._after = functools.cache(self._ask)

    def first_wrong_iteration(self, tol: float, limit: int, judge: Callable[[Any], None]) -> str:
        """Empty if none is found. `judge` raises Wrong for a wrong answer of the whole run."""
        try:
            judge(self._after(limit))
        except Wrong:
            return self._wrong_numbers(limit) or self._wrong_stop(tol, limit)
        return "It is right when it is given every argument. Look at what it does without them."

    def _ask(self, count: int) -> Iterate:
        if count == 0:
            return Iterate(self._U[0], self._policies[0])
        U, policy = as_pair(self._run(count), "(U, policy)")
        shape = (self._mdp.n_states,)
        return Iterate(as_array(U, shape), as_actions(policy, shape, self._mdp.n_actions, "policy"))

    def _is_last(self, i: int, limit: int) -> bool:
        return np.array_equal(self._after(i).U, self._after(limit).U)

    def _wrong_numbers(self, limit: int) -> str:
        for i in range(1, min(len(self._U), limit + 1)):
            if lines := self._wrong_sweep(i) or self._wrong_choice(i):
                return "\n".join([*self._before(i), *lines])
            if self._is_last(i, limit):
                break
        return ""

    def _before(self, i: int) -> list[str]:
        lines = [f"The first wrong iteration is number {i}."]
        if i > 1:
            lines.append(f"With max_iterations={i - 1}, your answer is right.")
        elif self._is_last(1, 2) and self._is_last(1, 3):
            lines.append("Your U is the same with max_iterations=1, 2 and 3.")
        lines.append(f"Before it, U = {row(self._U[i - 1])}")
        if self._keeps_policy:
            lines.append(f"and policy = {row(self._after(i - 1).policy)}")
        return lines

    def _wrong_sweep(self, i: int) -> list[str]:
        got, expected = self._after(i).U, self._U[i]
        if not (wrong := differs(got, expected)).any():
            return []
        s = int(wrong.argmax())
        if self._keeps_policy:
            lines = [f"U[{s}] comes from the policy's action:"]
            actions = [self._after(i - 1).policy[s]]
        else:
            lines, actions = [f"U[{s}] is the largest of:"], list(range(self._mdp.n_actions))
        lines += [self._worth(i - 1, s, a) for a in actions]
        return [*lines, f"U[{s}]: expected {number(expected[s])}, yours {number(got[s])}"]

    def _wrong_choice(self, i: int) -> list[str]:
        policy, values = self._after(i).policy, self._values[i]
        if not (wrong := differs(values[np.arange(len(policy)), policy], values.max(1))).any():
            return []
        s = int(wrong.argmax())
        best = self._policies[i][s]
        return [
            f"Its new U is right: {row(self._U[i])}",
            f"The policy is chosen from that U. In state {s}:",
            *(self._worth(i, s, a) for a in (best, policy[s])),
            f"policy[{s}]: expected {best}, yours {policy[s]}",
        ]

    def _worth(self, i: int, s: int, a: int) -> str:
        terms = lookahead_sum(self._mdp, s, a, self._U[i])
        return f"  action {a}: {terms} = {number(self._values[i][s, a])}"

    def _wrong_stop(self, tol: float, limit: int) -> str:
        """By the student's own iterates, so that it holds beyond the end of the history."""
        last = first_count(lambda i: self._is_last(i, limit), limit) or limit
        checked = min(last, len(self._U) - 1)
        start = f"Its U and policy are right up to iteration {checked}."
        if last < limit and not self._has_settled(last, tol, np.max):
            return "\n".join([
                start,
                f"It returns the U of iteration {last}, though it is allowed {limit}.",
                *self._movement(last, tol),
                f"Expected: it goes on to iteration {last + 1}. Yours: the run ends here.",
            ])  # fmt: skip
        settled = first_count(lambda i: self._has_settled(i, tol, np.sum), last)
        if settled is None or settled == last:
            return ""
        return "\n".join([
            start,
            f"By iteration {settled} it has settled, in any of the accepted norms.",
            *self._movement(settled, tol),
            f"Expected: it stops there at the latest. Yours: it goes on to iteration {last}.",
        ])  # fmt: skip

    def _has_settled(self, i: int, tol: float, norm: Callable[[Any], Any]) -> bool:
        before, after = self._after(i - 1), self._after(i)
        holds = not self._keeps_policy or np.array_equal(before.policy, after.policy)
        return holds and bool(norm(np.abs(after.U - before.U)) < tol)

    def _movement(self, i: int, tol: float) -> list[str]:
        before, after = self._after(i - 1), self._after(i)
        change = np.abs(after.U - before.U)
        s = int(change.argmax())
        lines = [
            f"Before it, U = {row(before.U)}",
            f"After it,  U = {row(after.U)}",
            f"U[{s}] moves most, by {change[s]:.4g}, which is "
            f"{'below' if change[s] < tol else 'not below'} tol = {tol:g}.",
        ]
        if self._keeps_policy:
            changed = np.flatnonzero(before.policy != after.policy)
            how = f"changes in state {changed[0]}" if len(changed) else "does not change"
            lines.append(f"The policy {how}.")
        return lines
