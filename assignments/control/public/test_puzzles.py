"""The public checks of puzzles.py. Run them with `grade local -a control`.

They search for nothing. A grid puzzle's answer is looked up in the record, and the counter-example
is judged by checking your own working, and taking the rounding out of it.
"""

from typing import NamedTuple

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import Wrong, as_array, show_number, tolerance_for
from autograder.rl.judges import as_actions
from autograder.rl.mdp import MDP
from autograder.rl.sealing import toggle_seal
from autograder.rl.working import lookahead_sum

GRID = {
    "layout": ["......", ".##.#.", ".#.N#F", "S.....", "XXXXXX"],
    "exits": {"N": 2, "F": 12, "X": -15},
}
TENTHS = {"gamma": range(1, 10), "slip": range(6), "living": range(-30, 31)}
ENDINGS = {
    "N edge": "ends at N, by the edge",
    "N long": "ends at N, the long way",
    "F edge": "ends at F, by the edge",
    "F long": "ends at F, the long way",
    "X edge": "ends in the pit",
    "X long": "ends in the pit, the long way",
    "never": "never ends",
    "tie": "depends on how ties between actions are broken",
}

MAX_STATES, MAX_ACTIONS, MAX_ITERATIONS = 12, 6, 50
MAX_GAMMA, MAX_REWARD = 0.99, 1000
CLEAR_GAIN = 1e-3  # of the largest |U^Π|, or of 1
TIE = 3e-10  # as in the hidden check
PARTS = ("P", "R", "gamma", "policies", "utilities", "value")


@weight(1)
def test_near_by_the_edge(student, reference):
    """The optimal route ends at N, by the edge."""
    expect_route(student.near_by_the_edge(), "N edge", reference, looked_up)


@weight(1)
def test_near_the_long_way(student, reference):
    """The optimal route ends at N, the long way."""
    expect_route(student.near_the_long_way(), "N long", reference, looked_up)


@weight(1)
def test_far_by_the_edge(student, reference):
    """The optimal route ends at F, by the edge."""
    expect_route(student.far_by_the_edge(), "F edge", reference, looked_up)


@weight(1)
def test_far_the_long_way(student, reference):
    """The optimal route ends at F, the long way."""
    expect_route(student.far_the_long_way(), "F long", reference, looked_up)


@weight(1)
def test_never_leaves(student, reference):
    """The optimal route never ends."""
    expect_route(student.never_leaves(), "never", reference, looked_up)


@weight(3)
def test_counterexample(student):
    """Your working shows that hasty policy iteration stops at a policy that is not optimal."""
    answer = student.counterexample()
    mdp, policies = as_example(answer)
    shape = (len(policies) - 1, mdp.n_states)
    utilities = as_array(answer["utilities"], shape, '"utilities", with one row an iteration,')
    value = as_array(answer["value"], shape[1:], '"value"')
    exact = 0 * value
    for i, (earlier, U) in enumerate(zip([exact, *utilities], utilities, strict=False), 1):
        expect_sweep(mdp, policies[i - 1], earlier, U, f"U_{i}", f"a sweep of Π_{i - 1}")
        exact = U - shortfalls(mdp, policies[i - 1], exact, U)
        expect_improvement(mdp, policies[i - 1], policies[i], exact, i)
        holds, is_last = np.array_equal(policies[i - 1], policies[i]), i == len(utilities)
        if holds and not is_last:
            raise Wrong(f"Π_{i} equals Π_{i - 1}, so it stops there. End your working there too.")
        if is_last and not holds:
            raise Wrong(f"Π_{i} differs from Π_{i - 1}, so it has not stopped yet. Work on.")
    expect_sweep(mdp, policies[-1], value, value, "value", "the Bellman equation of the last Π")
    moves = np.eye(mdp.n_states) - mdp.gamma * mdp.P[range(mdp.n_states), policies[-1]]
    value = value - np.linalg.solve(moves, shortfalls(mdp, policies[-1], value, value))
    gain = max(-shortfall(mdp, s, a, value, value[s]) for s, a in np.ndindex(mdp.P.shape[:2]))
    expect_clear_gain(gain, policies[-1], value)


def looked_up(reference, tenths):
    options = [list(allowed) for allowed in TENTHS.values()]
    sealed = reference.sealed_routes(GRID, options, list(ENDINGS))
    place = tuple(allowed.index(n) for allowed, n in zip(options, tenths, strict=True))
    return list(ENDINGS)[toggle_seal(int(sealed[place]), tenths)]


def as_tenths(got):
    numbers = as_array(got, (3,), "(gamma, slip, living)").tolist()
    for number, (name, allowed) in zip(numbers, TENTHS.items(), strict=True):
        if not any(abs(number - n / 10) < 1e-6 for n in allowed):
            raise Wrong(
                f"{name} is {show_number(number)}, but must be a multiple of 0.1 "
                f"from {allowed[0] / 10:g} to {allowed[-1] / 10:g}."
            )
    return tuple(round(10 * number) for number in numbers)


def expect_route(got, wanted, reference, find_ending):
    tenths = as_tenths(got)
    if (found := find_ending(reference, tenths)) == wanted:
        return
    if found[0] == wanted[0]:
        symptom = "too-bold" if found.endswith("edge") else "too-careful"
    elif "never" in (found, wanted):
        symptom = "staying-pays" if found == "never" else "leaving-pays"
    else:
        symptom = "too-patient" if found[0] == "F" else "too-impatient"
    setting = ", ".join(f"{name} {n / 10:g}" for name, n in zip(TENTHS, tenths, strict=True))
    raise Wrong(
        f"With {setting}, the optimal route {ENDINGS[found]}. You need one that {ENDINGS[wanted]}.",
        symptoms=[] if found == "tie" else [symptom],
    )


class Example(NamedTuple):
    mdp: MDP
    policies: np.ndarray


def as_example(answer):
    """Everything that running it needs, once it is known to be small, finite and an MDP."""
    if not isinstance(answer, dict):
        raise Wrong(f"It should return a dict with the keys {', '.join(PARTS)}.")
    if missing := [part for part in PARTS if part not in answer]:
        raise Wrong(f'The dict has no key "{missing[0]}". It needs {", ".join(PARTS)}.')
    P = as_array(answer["P"], None, "P")
    if P.ndim != 3 or P.shape[0] != P.shape[2] or not P.size:
        raise Wrong(f"P should have a shape (S, A, S), but has shape {P.shape}.")
    if P.shape[0] > MAX_STATES or P.shape[1] > MAX_ACTIONS:
        raise Wrong(
            f"Use at most {MAX_STATES} states and {MAX_ACTIONS} actions. Far fewer will do."
        )
    for s, a in np.ndindex(P.shape[:2]):
        if not (P[s, a].min() >= 0 and P[s, a].max() <= 1 and abs(P[s, a].sum() - 1) < 1e-6):
            raise Wrong(f"P[{s}][{a}] is {P[s, a].tolist()}: not probabilities that sum to 1.")
    R, gamma = as_array(answer["R"], P.shape, "R"), float(as_array(answer["gamma"], (), "gamma"))
    if np.abs(R).max() > MAX_REWARD:
        raise Wrong(f"Keep every reward from -{MAX_REWARD} to {MAX_REWARD}.")
    if not 0 < round(gamma, 6) <= MAX_GAMMA:
        raise Wrong(f"gamma is {show_number(gamma)}, but must be above 0 and at most {MAX_GAMMA}.")
    policies = as_array(answer["policies"], None, "policies")
    if policies.ndim != 2 or not 2 <= len(policies) <= MAX_ITERATIONS + 1:
        raise Wrong(
            '"policies" should list Π_0, Π_1, ... up to the stop: '
            f"from 2 to {MAX_ITERATIONS + 1} policies, each with an action for every state."
        )
    policies = as_actions(policies, (len(policies), len(P)), P.shape[1], "policies")
    return Example(MDP(P, R, gamma, np.zeros(len(P), bool)), policies)


def shortfall(mdp, s, a, U, claimed):
    """By how much a number of yours is more than the lookahead that it stands for."""
    return sum(p * (claimed - r - mdp.gamma * U[t]) for p, t, r in mdp.outcomes(s, a))


def shortfalls(mdp, policy, U, claimed):
    return np.array([shortfall(mdp, s, a, U, claimed[s]) for s, a in enumerate(policy)])


def slack(*rows):
    """Your numbers may be rounded, on both sides of an equation."""
    return 2 * float(tolerance_for(np.abs(rows).max()))


def expect_sweep(mdp, policy, earlier, U, name, source):
    for s, a in enumerate(policy):
        if abs(shortfall(mdp, s, a, earlier, U[s])) > slack(earlier, U):
            raise Wrong(
                f"Your working has {name}[{s}] = {show_number(U[s])}, "
                f"but {source} gives {lookahead_sum(mdp, s, a, earlier)}."
            )


def expect_improvement(mdp, earlier, policy, U, i):
    for s, chosen in enumerate(policy):
        behind = np.array([shortfall(mdp, s, a, U, 0) for a in range(mdp.n_actions)])
        behind -= behind.min()
        if behind[chosen] >= TIE:
            better = int(behind.argmin())
            raise Wrong(
                f"Your Π_{i} takes action {chosen} in state {s}, but by U_{i} action {better} "
                f"is better: {lookahead_sum(mdp, s, better, U)} is more than "
                f"{lookahead_sum(mdp, s, chosen, U)}.",
                symptoms=["missed-improvement"],
            )
        if chosen != earlier[s] and behind[earlier[s]] < TIE:
            raise Wrong(
                f"Your Π_{i} changes to action {chosen} in state {s}, which only ties with "
                f"action {earlier[s]}. An action stays unless another is strictly better."
            )


def expect_clear_gain(gain, policy, value, symptom="optimal-after-all"):
    """`gain` is the most by which any action's lookahead from U^Π beats U^Π."""
    needed = CLEAR_GAIN * max(1, np.abs(value).max())
    if gain + 1e-9 < needed:
        raise Wrong(
            f"It stops at the policy {policy.tolist()}, which is optimal or very nearly so: from "
            f"its value, no action's lookahead gains as much as {needed:.3g}.",
            symptoms=[symptom],
        )
