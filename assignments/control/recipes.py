"""One function for each set of cases in assignment.yaml. For staff only.

Each returns the arguments that checks can ask for, or raises Redraw if its draw is unfair.
`dice.prefer` turns down one that is only weak.
"""

import random
from types import SimpleNamespace

import numpy as np

from autograder.checks import Redraw, tolerance_for
from autograder.rl.generators import (
    cliff_mdp,
    draw_mdp,
    draw_utilities,
    draw_values,
    narrow_lead,
    pick,
    random_mdp,
    require_no_borderline,
    require_quick,
    step_for,
    unusual,
)
from autograder.rl.grids import start_of
from autograder.rl.mdp import MDP
from autograder.rl.scripts import random_path, scripted_world
from autograder.rl.worlds import SimulatedWorld

MAX_HISTORY = 40_000


def backups(dice, reference, utilities=None, **options):
    mdp = draw_mdp(dice, **options)
    U = draw_utilities(dice, mdp)
    if utilities is not None:
        U = draw_values(dice, mdp.n_states, utilities) * ~mdp.terminal
    if options.get("absorbing"):
        U[1] = 0  # waiting is then worth exactly 0
    best = reference.lookahead(mdp, U).argmax(axis=1)
    dice.prefer(len(set(best)) > 1, "one action is best everywhere")
    return {"mdp": mdp, "U": U}


def first_sweeps(dice, reference, iterations, **options):
    require_quick(mdp := draw_mdp(dice, **options), iterations + 1)
    earlier = reference.value_iteration(mdp, 0, iterations - 1)[1]
    _, policy, values = reference.plans(mdp, 1e-8, iterations)[0]
    require_no_borderline(values)
    gains = values.max(axis=1) - values[range(mdp.n_states), earlier]
    dice.prefer(gains.max() >= 0.05, "the policy of one iteration earlier would do")
    dice.prefer(len(set(policy)) > 1, "one action is best everywhere")
    return {"mdp": mdp, "max_iterations": iterations}


def solvable(dice, reference, **options):
    mdp = draw_mdp(dice, **options)
    require_no_borderline(reference.plans(mdp, 1e-8, 10_000)[0][2])
    return {"mdp": mdp}


far_sighted = solvable


def loose_tol(dice, reference, tol, at_once=False, **options):
    """Where the loop stops must not hang on rounding."""
    mdp = draw_mdp(dice, **options)
    U, change, sweeps = np.zeros(mdp.n_states), np.inf, 0
    while np.sum(change) >= tol:
        if (sweeps := sweeps + 1) > 55:
            raise Redraw("the endings that other norms reach are known for 60 iterations only")
        change = np.abs(U - (U := reference.bellman_backup(mdp, U)))
        if min(abs(change.max() / tol - 1), abs(change.sum() / tol - 1)) < 0.01:
            raise Redraw("a change in U is too near tol")
        require_no_borderline(reference.lookahead(mdp, U))
    if at_once:
        first_policy = reference.lookahead(mdp, 0 * U).argmax(axis=1)
        if np.array_equal(first_policy, reference.lookahead(mdp, U).argmax(axis=1)):
            raise Redraw("the policy of one sweep earlier would do")
    return {"mdp": mdp, "tol": tol}


def logs(
    dice, reference, steps, states, actions, episode_limit, untried=False, gamma=None, unpaid=0,
    unseen=0, noise=1, **options,
):  # fmt: skip
    """A random walker's trace. Rewards are noisy, so that their mean differs from any one.

    The first `unpaid` steps have no reward, and `unseen` further states are never reached.
    """
    if (steps + 1) * (states + unseen) ** 2 * actions > MAX_HISTORY:
        raise Redraw("the model after every step would swell the record")
    gamma = unusual(dice, 0.42, 0.78) if gamma is None else pick(dice, gamma)
    mdp = random_mdp(dice, gamma, states, actions, **options)
    if mdp.terminal.all():
        raise Redraw("no episode can start")
    env = SimulatedWorld(mdp, _open_states(mdp), episode_limit, steps, dice.seed())
    trace = []
    while len(trace) < steps:
        if env.needs_reset:
            s, _ = env.reset()
        a = dice.integer(actions)
        s_next, r, terminated, _, _ = env.step(a)
        r = round(r + noise * dice.number(-1, 1, 0.1), 6) if len(trace) >= unpaid else 0.0
        trace.append((s, a, r, s_next, terminated))
        s = s_next
    pairs, triples = ({(s, a, t)[:size] for s, a, _, t, _ in trace} for size in (2, 3))
    is_varied = len(pairs) < len(triples) < steps
    dice.prefer(is_varied, "no action has two outcomes, or no outcome happens twice")
    if untried and len(pairs) == len({s for s, _ in pairs}) * actions:
        raise Redraw("no state has both a tried action and an untried one")
    all_tried = len(pairs) == states * actions
    dice.prefer(gamma <= 0.9 or all_tried, "an untried action would end the rewards early")
    if unpaid and not 0 < len({(s, a) for s, a, *_ in trace[unpaid:]}) < len(pairs):
        raise Redraw("every action paid at some time")
    states += unseen
    (*_, values), estimate = reference.plan_in_estimate(trace, states, actions, gamma)
    require_no_borderline(values)
    require_quick(estimate)
    return {"trace": trace, "n_states": states, "n_actions": actions, "gamma": gamma}


def rows(dice, reference, actions, best, epsilon, values=(-5, 5), narrow=False):
    row = np.sort(draw_values(dice, actions, values))
    dice.prefer(not values or len(set(row)) == actions, "values coincide")
    shuffled = np.array(dice.shuffled([*row[:-1], row[0]]))
    shuffled[best] = row[-1]
    return {
        "values": narrow_lead(shuffled) if narrow else shuffled,
        "epsilon": float(pick(dice, epsilon)),
    }


def updates(
    dice, reference, states, actions, values=(-5, 5), terminated=False, self_loop=False, tied=False,
    same_action=False, untried=False, epsilon=None, reward=None, a_next=None, **rates,
):  # fmt: skip
    """Unless asked otherwise, the action taken, the next one and the best next one all differ."""
    Q = draw_values(dice, (states, actions), values)
    step = _step(dice, states, actions, values if reward is None else reward, self_loop)
    following = Q[step["s_next"]]
    drawn, spare, *_ = *dice.shuffled([a for a in range(actions) if a != step["a"]]), 0, 0
    a_next = drawn if a_next is None else a_next % actions
    differs = len(set(following)) == actions and following.argmax() not in (step["a"], a_next)
    dice.prefer(differs, "the wrong action would give the same answer")
    if tied:
        following[[a_next, spare]] = following.min(), following.max()
        if np.sum(following == following.max()) < 2:
            raise Redraw("nothing ties")
    if untried:
        following[spare] = 0
    return {
        "Q": Q, **step, "a_next": step["a"] if same_action else a_next,
        "terminated": terminated,
        "alpha": unusual(dice, 0.12, 0.88), "gamma": unusual(dice, 0.32, 0.88), **rates,
        "epsilon": unusual(dice, 0.12, 0.38) if epsilon is None else float(epsilon),
    }  # fmt: skip


def weights(
    dice, reference, states, actions, size, values=(-3, 3), features=(-2, 2), terminated=False,
    blank=False, self_loop=False, reward=None, **rates,
):  # fmt: skip
    w, vectors = (
        draw_values(dice, size, values),
        _features(dice, (states, actions, size), features),
    )
    step = _step(dice, states, actions, values if reward is None else reward, self_loop)
    dice.prefer(w.all() and vectors[step["s"], step["a"]].all(), "a weight would take no part")
    if blank:
        vectors[step["s_next"], 0] = 0
    best = (vectors[step["s_next"]] @ w).argmax()
    dice.prefer(best != step["a"], "the same action is best in the next state")
    return {
        "w": w, "features": vectors, **step, "terminated": terminated,
        "alpha": unusual(dice, 0.12, 0.38), "gamma": unusual(dice, 0.32, 0.88), **rates,
    }  # fmt: skip


def scripts(
    dice, reference, path=None, steps=0, endings=(), states=3, actions=2, rewards=(0.5, 5), size=2,
    features=(0.1, 1), runs=8, **rates,
):  # fmt: skip
    """Exploring is frequent, so that a few runs try many sequences of actions."""
    path = path or random_path(dice, steps, states, endings)
    env = scripted_world(dice, path, states, actions, rewards)
    vectors = _features(dice, (states, actions, size), features)  # if positive, no weight cancels
    case = _run(dice, env, vectors, unusual(dice, 0.52, 0.88), unusual(dice, 0.72, 0.88))
    return case | rates | {"runs": runs}


def corridors(dice, reference, actions, epsilon, steps, ending, best_pays=20):
    """From state 0 to 1 to 2, whatever the actions. In each, all actions but one cost dearly.

    One update takes a costly action's value below -10, and γ is so small that the good one's
    stays above -3, or above 0 if it pays. So every right learner ranks them alike.
    """
    P, R = np.zeros((2, 3, actions, 3))
    P[0, :, 1] = P[1:, :, 2] = 1
    for s, best in enumerate(dice.shuffled(range(1, actions))[:2]):
        R[s, :, s + 1] = dice.numbers(actions, -90, -50, 1)
        R[s, best, s + 1] = best_pays
    mdp = MDP(P, R, 0.0, np.array([False, False, ending == "terminated"]))
    env = SimulatedWorld(mdp, [0], 2 if ending == "truncated" else 9, steps, 0)
    return _run(dice, env, _one_hot(mdp), 0.01, float(pick(dice, epsilon)))


def walks(dice, reference, learner, epsilon, episodes, episode_limit, shuns_the_goal=False):
    """Q is what one of the learners made of a small cliff."""
    mdp = cliff_mdp(dice, 0.9, columns=5, fall=(-60, -30))
    mdp.R[mdp.R == -1] = dice.number(-1.9, -1.1, 0.1)
    start = [start_of(mdp.layout)]
    chance = random.Random(dice.seed())  # numpy's streams may differ between its versions
    rng = SimpleNamespace(random=chance.random, integers=chance.randrange)
    training = SimulatedWorld(mdp, start, 50, 3000, 0), 3000, 0.97, 0.3, 0.3, rng
    if learner == "q_learning":
        Q = _one_hot(mdp) @ reference.linear_q_learning(training[0], _one_hot(mdp), *training[1:])
    else:
        Q = getattr(reference, learner)(*training)
    env = SimulatedWorld(mdp, start, episode_limit, episodes * episode_limit, 0)
    return {
        "env": env,
        "Q": (-Q if shuns_the_goal else Q).round(2),
        "epsilon": float(pick(dice, epsilon)),
        "episodes": episodes,
    }


def tours(dice, reference, episodes, steps, states, actions, rewards, values, epsilon, ending):
    """Episodes of `steps` steps each, whatever is done in them."""
    routes = [[dice.integer(states) for _ in range(steps + 1)] for _ in range(episodes)]
    path = " ".join(" ".join([*map(str, walk), ending]) for walk in routes)
    Q = draw_values(dice, (states, actions), values)
    dice.prefer(all(len(set(row)) == actions for row in Q), "values coincide")
    env = scripted_world(dice, path, states, actions, rewards)
    return {"env": env, "Q": Q, "epsilon": float(epsilon), "episodes": episodes}


def whole_episodes(dice, reference, steps, epsilon, episode_limit=None, **options):
    """Features are short vectors, so that linear Q-learning does not magnify rounding."""
    mdp = draw_mdp(dice, **options)
    if mdp.layout:
        starts, features = [start_of(mdp.layout)], _one_hot(mdp)
    else:
        starts, features = _open_states(mdp), dice.numbers((*mdp.P.shape[:2], 4), -0.5, 0.5, 0.05)
        if len(np.unique(features.reshape(-1, 4), axis=0)) < mdp.n_states * mdp.n_actions:
            raise Redraw("two actions have the same features")
    env = SimulatedWorld(mdp, starts, episode_limit or steps + 1, steps, dice.seed())
    return _run(dice, env, features, mdp.gamma, float(pick(dice, epsilon)))


cut_episodes = whole_episodes


def _run(dice, env, features, gamma, epsilon):
    return {
        "env": env, "steps": env.step_limit, "gamma": gamma, "epsilon": epsilon,
        "alpha": unusual(dice, 0.22, 0.48), "features": features,
    }  # fmt: skip


def _step(dice, states, actions, rewards, self_loop=False):
    s, s_next = (dice.shuffled(range(states)) * 2)[:2]
    r = float(draw_values(dice, 1, rewards)[0])
    dice.prefer(abs(r) >= 100 * tolerance_for(r), "the reward would not show")
    return {"s": s, "a": dice.integer(actions), "r": r, "s_next": s if self_loop else s_next}


def _features(dice, shape, bounds):
    return dice.numbers(shape, *bounds, min(0.1, 10 * step_for(bounds)))


def _open_states(mdp):
    return np.flatnonzero(~mdp.terminal).tolist()


def _one_hot(mdp):
    return np.eye(mdp.n_states * mdp.n_actions).reshape(mdp.n_states, mdp.n_actions, -1)
