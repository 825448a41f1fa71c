"""Draws one case for an entry of assignment.yaml. Each function has the name of its set.

A recipe returns the arguments that checks can ask for, or raises Redraw if its draw is unfair.
`dice.prefer` turns down one that is only weak. For staff: the handout does not have this file.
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
    require_quick,
    step_for,
    unusual,
)
from autograder.rl.mdp import MDP
from autograder.rl.scripts import moves_along, random_path, scripted_world
from autograder.rl.worlds import SimulatedWorld

USUAL_VALUES = (-5, 5)
MAX_HISTORY = 20_000
USUAL_ENDINGS = ("", "", "", "", "", "", "T", "X")


def planning(dice, reference, utilities=None, **options):
    mdp = draw_mdp(dice, **options)
    policy = _policy(dice, mdp)
    U = draw_utilities(dice, mdp)
    if utilities is not None:
        U = draw_values(dice, mdp.n_states, utilities) * ~mdp.terminal
    if options.get("absorbing"):  # waiting is then worth exactly 0, and is not the current action
        U[1], policy[1] = 0, 1 % mdp.n_actions
    require_no_borderline(reference.action_values(mdp, U))
    changes = not np.array_equal(reference.improve_policy(mdp, policy, U), policy)
    dice.prefer(changes or options["family"] != "random", "no action would change")
    return {"mdp": mdp, "policy": policy, "U": U}


far_sighted = lookaheads = planning


def evaluations(dice, reference, **options):
    require_quick(mdp := draw_mdp(dice, **options))
    return {"mdp": mdp, "policy": _policy(dice, mdp)}


def close_calls(dice, reference, states, actions, gamma=(0.61, 0.78)):
    """The best action wins narrowly, so that any slip in the lookahead changes the policy."""
    case = planning(dice, reference, family="random", states=states, actions=actions, gamma=gamma)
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


def first_iterations(dice, reference, iterations, start=None, **options):
    require_quick(mdp := draw_mdp(dice, **options), 2 * iterations)
    policy = _policy(dice, mdp, start)
    before = reference.policy_iteration(mdp, policy, 0, iterations - 1)[0]
    U, after, values = reference.endings(mdp, policy, 1e-8, iterations)[0]
    require_no_borderline(values)
    moves = (np.abs(U - before) > 20 * tolerance_for(U)).any()
    dice.prefer(moves, "one iteration fewer would give the same U")
    dice.prefer(not np.array_equal(after, policy), "no action would change")
    return {"mdp": mdp, "policy": policy, "max_iterations": iterations}


def convergence(dice, reference, start=None, **options):
    mdp = draw_mdp(dice, **options)
    policy = _policy(dice, mdp, start)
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
        values = np.sort(reference.action_values(mdp, U)[~mdp.terminal])[:, -2:]
        if (np.diff(values) < 10 * tolerance_for(values[:, 1:])).any():
            raise Redraw("two actions nearly tie")
    if len(changes) > 90:
        raise Redraw("the endings that other norms reach are known for 100 iterations only")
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
    if narrow and actions > 1:
        Q = np.array([narrow_lead(row) for row in Q + np.arange(actions) / 100])
    if ties:
        Q[np.arange(states), [dice.integer(actions) for _ in Q]] = Q.max(axis=1)
        Q[0] = 0
    dice.prefer(len(set(Q.argmax(axis=1))) > 1, "one action is best everywhere")
    return {"Q": Q}


def rates(dice, reference, n, c):
    return {"n": int(pick(dice, n, 1)), "c": pick(dice, c, 0.1)}


def updates(
    dice, reference, states, actions, values=USUAL_VALUES, terminated=False, self_loop=False,
    reward=None, best=None, error=None, alpha=None, gamma=None,
):  # fmt: skip
    Q = draw_values(dice, (states, actions), values)
    s, s_next = (dice.shuffled(range(states)) * 2)[:2]
    s_next = s if self_loop else s_next
    if best is not None:
        places = [best % actions, Q[s_next].argmax()]
        Q[s_next, places] = Q[s_next, places[::-1]]
    a = dice.integer(actions)
    dice.prefer(a != Q[s_next].argmax(), "the same action is best in the next state")
    dice.prefer(len(set(Q[s_next])) == actions and Q.all(), "values coincide")
    rewards = values if reward is None else reward
    r = float(pick(dice, rewards, step_for(rewards)))
    alpha = unusual(dice, 0.62 if error else 0.12, 0.88) if alpha is None else alpha
    gamma = unusual(dice, 0.32, 0.88) if gamma is None else gamma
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
    s = dice.integer(states)
    ranked = np.sort(Q[s])
    dice.prefer(len(set(ranked)) == actions, "values coincide")
    Q[s] = dice.shuffled([*ranked[:-1], ranked[0]])
    Q[s, np.mod(best, actions)] = ranked[-1]
    if narrow and np.ptp(Q[s]):
        Q[s] = narrow_lead(Q[s])
    stands_apart = Q[s - 1].argmax() != Q[s].argmax() and Q.argmax() // actions != s
    dice.prefer(stands_apart, "the wrong row would give the same choice")
    return {"Q": Q, "s": s, "epsilon": float(pick(dice, epsilon)), "draws": draws}


def traces(
    dice, reference, actions, path=None, steps=0, states=0, rewards=USUAL_VALUES, unpaid=0,
    taken=(), endings=USUAL_ENDINGS, **learning,
):  # fmt: skip
    """The first `unpaid` steps have no reward. `taken` lists the actions; else they are drawn."""
    if steps * states * actions > MAX_HISTORY:
        raise Redraw("Q after every step would swell the record")
    moves = moves_along(dice, path or random_path(dice, steps, states, endings), rewards)
    moves[:unpaid] = [move._replace(r=0.0) for move in moves[:unpaid]]
    taken = taken or [dice.integer(actions) for _ in moves]
    return {
        "trace": [(s, a, r, t, ended) for (s, t, r, ended, _), a in zip(moves, taken, strict=True)],
        "n_states": states or 1 + max(max(move[:2]) for move in moves),
        "n_actions": actions,
        **_learning(dice, **learning),
    }


def scripts(
    dice, reference, path=None, steps=0, states=3, actions=2, rewards=(0.5, 5), epsilon=None,
    endings=USUAL_ENDINGS, runs=4, **learning,
):  # fmt: skip
    """Exploring is frequent, so that a few runs try many sequences of actions."""
    path = path or random_path(dice, steps, states, endings)
    env = scripted_world(dice, path, states, actions, rewards)
    return {
        "env": env,
        "steps": env.step_limit,
        "runs": runs,
        "epsilon": unusual(dice, 0.72, 0.88) if epsilon is None else epsilon,
        **_learning(dice, **learning),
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


def worlds(dice, reference, steps, episode_limit, epsilon, c=None, **options):
    mdp = draw_mdp(dice, **options)
    starts = np.flatnonzero(~mdp.terminal).tolist()
    env = SimulatedWorld(mdp, starts, episode_limit, steps, dice.seed())
    return {
        "env": env, "steps": steps, "gamma": mdp.gamma, "epsilon": float(pick(dice, epsilon)),
        "c": _learning(dice, c=c)["c"],
    }  # fmt: skip


def _policy(dice, mdp, action=None):
    if action is not None:
        return np.full(mdp.n_states, action % mdp.n_actions)
    policy = np.array([dice.integer(mdp.n_actions) for _ in range(mdp.n_states)])
    varies = len(set(policy)) >= min(2, mdp.n_states, mdp.n_actions)
    dice.prefer(varies, "the policy has one action everywhere")
    return policy


def _learning(dice, gamma=None, c=None):
    return {
        "gamma": unusual(dice, 0.52, 0.88) if gamma is None else gamma,
        "c": unusual(dice, 1.2, 3.9) if c is None else c,
    }
