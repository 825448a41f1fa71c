"""Draws one case for an entry of assignment.yaml. Each function has the name of its set.

A recipe returns the arguments that checks can ask for, or raises Redraw if its draw is unfair
or too weak. For staff: the handout has the cases, and not this file.
"""

import numpy as np

from autograder.checks import Redraw, tolerance_for
from autograder.rl.generators import (
    draw_mdp,
    draw_utilities,
    draw_values,
    narrow_lead,
    pick,
    probabilities,
    require_no_borderline,
    step_for,
    unusual,
)
from autograder.rl.mdp import MDP
from autograder.rl.scripts import moves_along, scripted_world
from autograder.rl.worlds import SimulatedWorld

USUAL_VALUES = (-5, 5)


def planning(dice, reference, **options):
    mdp = draw_mdp(dice, **options)
    policy = _policy(dice, mdp)
    U = draw_utilities(dice, mdp)
    if options.get("absorbing"):
        U[1], policy[1] = 0, 1  # waiting is then worth exactly 0, and is not the current action
    require_no_borderline(reference.action_values(mdp, U))
    if options["family"] == "random" and np.array_equal(
        reference.improve_policy(mdp, policy, U), policy
    ):
        raise Redraw("no action would change")
    return {"mdp": mdp, "policy": policy, "U": U}


far_sighted = planning


def close_calls(dice, reference, states, actions):
    """The best action wins narrowly, so that any slip in the lookahead changes the policy."""
    case = planning(
        dice, reference, family="random", states=states, actions=actions, gamma=(0.61, 0.78)
    )
    mdp, values = case["mdp"], reference.action_values(case["mdp"], case["U"])
    for s in range(states):
        gaps = dice.shuffled([0, *(0.0004 + 0.02 * s * k for k in range(1, actions))])
        mdp.R[s] += (1 - np.array(gaps) - values[s])[:, None] * (mdp.P[s] > 0)
        case["policy"][s] = np.argsort(gaps)[1]
    mdp.R = mdp.R.round(4)
    return case


def now_or_later(dice, reference, gamma):
    """Each state offers a share of a prize now, or all of it a step later.

    The policy then shows what discount the improvement used, even where U does not.
    """
    gamma, prize = pick(dice, gamma), dice.number(2, 9, 0.5)
    shares = dice.shuffled([0.1, gamma - 0.02, gamma + 0.02, 0.85, 0.925, 0.97, 0.998, 1.1])
    waiting, end = len(shares), len(shares) + 1
    P, R = np.zeros((2, end + 1, 2, end + 1))
    P[waiting:, :, end], R[waiting, :, end] = 1, prize
    for s, share in enumerate(shares):
        now = dice.integer(2)
        P[s, now, end], R[s, now, end], P[s, 1 - now, waiting] = 1, round(share * prize, 4), 1
    mdp = MDP(P, R, gamma, np.arange(end + 1) == end)
    policy = _policy(dice, mdp)
    U = reference.evaluation_sweep(mdp, policy, np.zeros(end + 1))
    return {"mdp": mdp, "policy": policy, "U": U, "max_iterations": 1}


def ties(dice, reference, states, actions):
    """Every number is a small multiple of a power of 2, so ties are exact in any arithmetic.

    U is what one sweep from zeros gives, so the ties also arise in the first iteration.
    """
    P, R = np.zeros((2, states, actions, states))
    for s, a in np.ndindex(states, actions):
        targets = dice.shuffled(range(states))[:2]
        P[s, a, targets] = probabilities(dice, 2, parts=8)
        R[s, a, targets] = dice.numbers(2, 2, 6, 0.5)
    mdp = MDP(P, R, 0.75, np.zeros(states, bool))
    policy = np.array([1 + dice.integer(actions - 2) for _ in range(states)])
    U = reference.evaluation_sweep(mdp, policy, np.zeros(states))
    values = reference.action_values(mdp, U)
    for s, current in enumerate(policy):
        gaps = np.full(actions, -1.0)
        gaps[[0, -1]] = 0.5 if s % 3 == 2 else 0  # two tie with the current action, or beat it
        gaps[current] = 0
        R[s] += (values[s, current] + gaps - values[s])[:, None] * (P[s] > 0)
    return {"mdp": mdp, "policy": policy, "U": U}


def first_iterations(dice, reference, iterations, **options):
    case = convergence(dice, reference, **options)
    mdp, policy = case["mdp"], case["policy"]
    before, (U, after) = (
        reference.policy_iteration(mdp, policy, 0, count) for count in (iterations - 1, iterations)
    )
    require_no_borderline(reference.action_values(mdp, U))
    if not (np.abs(U - before[0]) > 20 * tolerance_for(U)).any():
        raise Redraw("one iteration fewer would give the same U")
    if np.array_equal(after, policy):
        raise Redraw("no action would change")
    return case | {"max_iterations": iterations}


def convergence(dice, reference, start=None, **options):
    mdp = draw_mdp(dice, **options)
    policy = _policy(dice, mdp) if start is None else np.full(mdp.n_states, start)
    require_no_borderline(reference.endings(mdp, policy, 1e-8, 10_000)[0][2])
    return {"mdp": mdp, "policy": policy}


def random_start(dice, reference, **options):
    return {"mdp": convergence(dice, reference, **options)["mdp"]}


def loose_tol(dice, reference, tol, late_policy=False, **options):
    """Where the loop stops must not hang on rounding, or on how a near tie falls."""
    mdp = draw_mdp(dice, **options)
    start = _policy(dice, mdp)
    U, policy, changes = np.zeros(mdp.n_states), start, []
    before = U + np.inf
    while np.abs(U - before).sum() >= tol or changes[-1]:
        before, previous = U, policy
        U = reference.evaluation_sweep(mdp, policy, U)
        policy = reference.improve_policy(mdp, policy, U)
        changes.append(not np.array_equal(policy, previous))
        if any(abs(np.linalg.norm(U - before, norm) / tol - 1) < 0.01 for norm in (1, np.inf)):
            raise Redraw("a change in U is too near tol")
        second, best = np.sort(reference.action_values(mdp, U)[~mdp.terminal])[:, -2:].T
        if (best - second < 10 * tolerance_for(best)).any():
            raise Redraw("two actions nearly tie")
    if late_policy and len(changes) < 3:
        raise Redraw("the policy settles too soon")
    if not late_policy and any(changes[len(changes) // 2 :]):
        raise Redraw("the policy still changes near the end")
    return {"mdp": mdp, "policy": start, "tol": tol}


def early_stops(dice, reference, pause):
    """The policy holds for `pause` iterations, in which U moves by more than tol. Then U settles.

    State 0 cashes in now, or walks to a prize. It takes the walk in the very iteration in which U
    settles, and so must make more. With no pause, the first iteration is also the last.
    """
    gamma, prize = unusual(dice, 0.61, 0.69), dice.number(5, 9, 0.5)
    end = pause + 2
    P, R = np.zeros((2, end + 1, 2, end + 1))
    for s in range(end + 1):
        P[s, :, min(s + 1, end)] = 1
    R[end - 1, :, end], cash = prize, dice.integer(2)
    R[1:, 1 - cash] -= P[1:, 1 - cash]  # nothing may tie, so no state is terminal either
    P[0, cash] = np.arange(end + 1) == end
    R[0, cash, end] = round(prize * gamma ** (pause + 1) / 2, 2)
    mdp = MDP(P, R, gamma, np.zeros(end + 1, bool))
    policy = np.array([cash if pause else 1 - cash, *[cash] * end])
    return {"mdp": mdp, "policy": policy, "tol": round(1.2 * prize * gamma**pause, 2)}


def tables(dice, reference, states, actions, values=USUAL_VALUES, ties=False, narrow=False):
    Q = draw_values(dice, (states, actions), values)
    if narrow:
        Q = np.array([narrow_lead(row) for row in Q + np.arange(actions) / 100])
    if ties:
        Q[np.arange(states), [dice.integer(actions) for _ in Q]] = Q.max(axis=1)
        Q[0] = 0
    if len(set(Q.argmax(axis=1))) < 2:
        raise Redraw("one action is best everywhere")
    return {"Q": Q}


def rates(dice, reference, n, c):
    return {"n": int(pick(dice, n, 1)), "c": pick(dice, c, 0.1)}


def updates(
    dice, reference, states, actions, values=USUAL_VALUES, terminated=False, self_loop=False,
    reward=None, best=None, error=None,
):  # fmt: skip
    Q = draw_values(dice, (states, actions), values)
    s, s_next = dice.shuffled(range(states))[:2]
    s_next = s if self_loop else s_next
    a, best_next = dice.integer(actions), Q[s_next].argmax()
    if a == best_next or best_next != {"first": 0, "last": actions - 1}.get(best, best_next):
        raise Redraw("the best next action is in the wrong place")
    if len(set(Q[s_next])) < actions or not Q.all():
        raise Redraw("values coincide")
    r = pick(dice, values, step_for(values)) if reward is None else float(reward)
    alpha, gamma = unusual(dice, 0.62 if error else 0.12, 0.88), unusual(dice, 0.32, 0.88)
    if error:
        r = round(float(Q[s, a] + error - gamma * Q[s_next].max()), 6)
    return {
        "Q": Q, "s": s, "a": a, "r": r, "s_next": s_next, "terminated": terminated,
        "alpha": alpha, "gamma": gamma,
    }  # fmt: skip


def choices(
    dice, reference, states, actions, epsilon, best, values=USUAL_VALUES, draws=1500, narrow=False
):
    Q = draw_values(dice, (states, actions), values)
    s = 1 + dice.integer(states - 1)
    best = np.atleast_1d(best)
    Q[s, best] = Q[s, best[0]]
    others = np.delete(Q[s], best)
    if Q[s, best[0]] <= others.max() or len(set(others)) < len(others):
        raise Redraw("another action is best, or two tie")
    if narrow:
        Q[s] = narrow_lead(Q[s])
    if Q[s - 1].argmax() in best or Q.argmax() // actions == s:
        raise Redraw("the wrong row would give the same choice")
    return {"Q": Q, "s": s, "epsilon": float(pick(dice, epsilon)), "draws": draws}


def traces(
    dice, reference, actions, path=None, steps=0, states=0, rewards=USUAL_VALUES, unpaid=0, taken=()
):
    """The first `unpaid` steps have no reward. `taken` lists the actions; else they are drawn."""
    if path is None:
        ends = [dice.choice(["", "", "", "", "", "", "T ", "X "]) for _ in range(steps)]
        visits = [
            f"{dice.integer(states)} {end}{dice.integer(states) if end else ''}" for end in ends
        ]
        path = " ".join(["0", *visits])
    moves = moves_along(dice, path, rewards)
    moves[:unpaid] = [move._replace(r=0.0) for move in moves[:unpaid]]
    taken = taken or [dice.integer(actions) for _ in moves]
    return {
        "trace": [(s, a, r, t, ended) for (s, t, r, ended, _), a in zip(moves, taken, strict=True)],
        "n_states": states or 1 + max(max(move[:2]) for move in moves),
        "n_actions": actions,
        **_learning(dice),
    }


def scripts(dice, reference, path, states=3, actions=2, rewards=(0.5, 5)):
    env = scripted_world(dice, path, states, actions, rewards)
    return {
        "env": env,
        "steps": env.step_limit,
        "epsilon": unusual(dice, 0.72, 0.88),
        **_learning(dice),
    }


def bandits(dice, reference, actions, best, pays, epsilon, steps, episode_limit=None):
    """One state, and one action so much the best that any sort of learner soon prefers it."""
    R = dice.numbers((1, actions, 1), 60, 90, 1) * min(-100, 10 * pays)
    R[0, best] = pays
    mdp = MDP(np.ones_like(R), R, 0.01, np.zeros(1, bool))
    env = SimulatedWorld(mdp, [0], episode_limit or steps + 1, steps, 0)
    return {
        "env": env, "steps": steps, "gamma": 0.01, "epsilon": float(pick(dice, epsilon)),
        "c": dice.number(1.2, 1.8, 0.1),
    }  # fmt: skip


def worlds(dice, reference, steps, episode_limit, epsilon, **options):
    mdp = draw_mdp(dice, **options)
    starts = np.flatnonzero(~mdp.terminal).tolist()
    env = SimulatedWorld(mdp, starts, episode_limit, steps, dice.seed())
    return {
        "env": env, "steps": steps, "gamma": mdp.gamma, "epsilon": float(pick(dice, epsilon)),
        "c": _learning(dice)["c"],
    }  # fmt: skip


def _policy(dice, mdp):
    policy = np.array([dice.integer(mdp.n_actions) for _ in range(mdp.n_states)])
    if len(set(policy)) < min(2, mdp.n_states, mdp.n_actions):
        raise Redraw("the policy has one action everywhere")
    return policy


def _learning(dice):
    return {"gamma": unusual(dice, 0.52, 0.88), "c": unusual(dice, 1.2, 3.9)}
