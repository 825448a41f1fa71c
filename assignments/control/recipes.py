"""One function for each set of cases in assignment.yaml. For staff only.

Each returns the arguments that checks can ask for, or raises Redraw.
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
    unusual,
)
from autograder.rl.grids import start_of
from autograder.rl.mdp import MDP
from autograder.rl.scripts import scripted_world
from autograder.rl.worlds import SimulatedWorld


def backups(dice, reference, **options):
    mdp = draw_mdp(dice, **options)
    U = draw_utilities(dice, mdp)
    if options.get("absorbing"):
        U[1] = 0  # waiting is then worth exactly 0
    if len(set(reference.lookahead(mdp, U).argmax(axis=1))) < 2:
        raise Redraw("one action is best everywhere")
    return {"mdp": mdp, "U": U}


def first_sweeps(dice, reference, iterations, **options):
    mdp = draw_mdp(dice, **options)
    earlier = reference.value_iteration(mdp, 0, iterations - 1)[1]
    _, policy, values = reference.plans(mdp, 0, iterations)[0]
    require_no_borderline(values)
    if (values[range(mdp.n_states), earlier] > values.max(axis=1) - 0.05).all():
        raise Redraw("the policy of one iteration earlier would do")
    if len(set(policy)) < 2:
        raise Redraw("one action is best everywhere")
    return {"mdp": mdp, "max_iterations": iterations}


def solvable(dice, reference, **options):
    mdp = draw_mdp(dice, **options)
    require_no_borderline(reference.plans(mdp, 1e-8, 10_000)[0][2])
    return {"mdp": mdp}


far_sighted = solvable


def loose_tol(dice, reference, tol, at_once=False, **options):
    """Where the loop stops must not hang on rounding."""
    mdp = draw_mdp(dice, **options)
    U, change = np.zeros(mdp.n_states), np.inf
    while np.sum(change) >= tol:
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
    unseen=0, **options,
):  # fmt: skip
    """A random walker's trace. Rewards are noisy, so that their mean differs from any one.

    The first `unpaid` steps have no reward, and `unseen` further states are never reached.
    """
    gamma = gamma or unusual(dice, 0.42, 0.78)
    mdp = random_mdp(dice, gamma, states, actions, **options)
    env = SimulatedWorld(mdp, _open_states(mdp), episode_limit, steps, dice.seed())
    trace = []
    while len(trace) < steps:
        if env.needs_reset:
            s, _ = env.reset()
        a = dice.integer(actions)
        s_next, r, terminated, _, _ = env.step(a)
        r = round(r + dice.number(-1, 1, 0.1), 1) if len(trace) >= unpaid else 0.0
        trace.append((s, a, r, s_next, terminated))
        s = s_next
    pairs, triples = ({(s, a, t)[:size] for s, a, _, t, _ in trace} for size in (2, 3))
    if not len(pairs) < len(triples) < steps:
        raise Redraw("no action has two outcomes, or no outcome happens twice")
    if untried and len(pairs) == len({s for s, _ in pairs}) * actions:
        raise Redraw("no state has both a tried action and an untried one")
    if gamma > 0.9 and len(pairs) < states * actions:
        raise Redraw("an untried action would end the rewards early")
    if unpaid and not 0 < len({(s, a) for s, a, *_ in trace[unpaid:]}) < len(pairs):
        raise Redraw("every action paid at some time")
    states += unseen
    require_no_borderline(reference.plan_in_estimate(trace, states, actions, gamma)[0][2])
    return {"trace": trace, "n_states": states, "n_actions": actions, "gamma": gamma}


def rows(dice, reference, actions, best, epsilon, values=(-5, 5), narrow=False):
    row = np.sort(draw_values(dice, actions, values)) if values else np.zeros(actions)
    if values and len(set(row)) < actions:
        raise Redraw("values coincide")
    shuffled = np.array(dice.shuffled([*row[:-1], row[0]]))
    shuffled[best] = row[-1]
    return {
        "values": narrow_lead(shuffled) if narrow else shuffled,
        "epsilon": float(pick(dice, epsilon)),
    }


def updates(
    dice, reference, states, actions, values=(-5, 5), terminated=False, self_loop=False, tied=False,
    same_action=False, untried=False, epsilon=None,
):  # fmt: skip
    """Unless asked otherwise, the action taken, the next one and the best next one all differ."""
    Q = draw_values(dice, (states, actions), values)
    step = _step(dice, states, actions, values, self_loop)
    following = Q[step["s_next"]]
    a_next, spare = dice.shuffled([a for a in range(actions) if a != step["a"]])[:2]
    if len(set(following)) < actions or following.argmax() in (step["a"], a_next):
        raise Redraw("the wrong action would give the same answer")
    if tied:
        following[[a_next, spare]] = following.min(), following.max()
        if np.sum(following == following.max()) < 2:
            raise Redraw("nothing ties")
    if untried:
        following[spare] = 0
    return {
        "Q": Q, **step, "a_next": step["a"] if same_action else a_next,
        "terminated": terminated,
        "alpha": unusual(dice, 0.12, 0.88), "gamma": unusual(dice, 0.32, 0.88),
        "epsilon": unusual(dice, 0.12, 0.38) if epsilon is None else float(epsilon),
    }  # fmt: skip


def weights(
    dice, reference, states, actions, size, values=(-3, 3), features=(-2, 2), terminated=False,
    blank=False,
):  # fmt: skip
    w, vectors = (
        draw_values(dice, size, values),
        dice.numbers((states, actions, size), *features, 0.1),
    )
    step = _step(dice, states, actions, values)
    if not (w.all() and vectors[step["s"], step["a"]].all()):
        raise Redraw("a weight would take no part")
    if blank:
        vectors[step["s_next"], 0] = 0
    if (vectors[step["s_next"]] @ w).argmax() == step["a"]:
        raise Redraw("the same action is best in the next state")
    return {
        "w": w, "features": vectors, **step, "terminated": terminated,
        "alpha": unusual(dice, 0.12, 0.38), "gamma": unusual(dice, 0.32, 0.88),
    }  # fmt: skip


def scripts(dice, reference, path, states=3, actions=2, rewards=(0.5, 5)):
    """Exploring is frequent, so that a few runs try many sequences of actions."""
    env = scripted_world(dice, path, states, actions, rewards)
    features = dice.numbers((states, actions, 2), 0.1, 1, 0.1)  # no weight nearly cancels
    return _run(dice, env, features, unusual(dice, 0.52, 0.88), unusual(dice, 0.72, 0.88))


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
    s, s_next = dice.shuffled(range(states))[:2]
    r = float(draw_values(dice, 1, rewards)[0])
    if abs(r) < 100 * tolerance_for(r):
        raise Redraw("the reward would not show")
    return {"s": s, "a": dice.integer(actions), "r": r, "s_next": s if self_loop else s_next}


def _open_states(mdp):
    return np.flatnonzero(~mdp.terminal).tolist()


def _one_hot(mdp):
    return np.eye(mdp.n_states * mdp.n_actions).reshape(mdp.n_states, mdp.n_actions, -1)
