"""The figures of `grade local --html`: your own functions at work on a grid. They earn nothing."""

import numpy as np

from autograder.checks import as_array, as_pair
from autograder.engine.pictures import Chart, Series, figure
from autograder.rl.episodes import relive
from autograder.rl.grids import grid_mdp, start_of
from autograder.rl.judges import as_actions
from autograder.rl.pictures import compare_endings, grid, legend
from autograder.rl.worlds import SimulatedWorld

from .test_learning import generator
from .test_planning import ENOUGH_ITERATIONS, TOL

ITERATIONS = 20
SNAPSHOTS = (1, 2, 4, 8)
STEPS, EPISODE_LIMIT, EPSILON, C = 3000, 30, 0.3, 5.0
EPISODES_AVERAGED = 50
# A small prize lies on three sides of the start. Only by exploring does a learner get past it.
TEMPTATION = ["#N#G", "NS..", "#N##"]
PRIZES, GAMMA, STEPS_TO_G = {"G": 1.0, "N": 0.2}, 0.9, 3


def on_a_grid(cases):
    """(name, mdp, starting policy), or None if no such case is a grid."""
    for case in cases("convergence"):
        mdp = case.arguments["mdp"]
        if mdp.layout:
            return case.name, mdp, case.arguments["policy"]
    return None


@figure("policy_iteration")
def solved_grid(student, reference, cases):
    """Your policy iteration on a grid."""
    if not (found := on_a_grid(cases)):
        return None
    name, mdp, policy = found
    got = as_pair(student.policy_iteration(mdp, policy, TOL, ENOUGH_ITERATIONS), "(U, policy)")
    drawn = compare_endings(mdp, got, reference.endings(mdp, policy, TOL, ENOUGH_ITERATIONS)[0])
    return f"The case is {name}. {drawn.caption} {legend(mdp)}", drawn.panels


@figure("policy_iteration")
def settling(student, reference, cases):
    """Your U, iteration by iteration."""
    if not (found := on_a_grid(cases)):
        return None
    _, mdp, start = found
    utilities, policies = [], [start]
    for count in range(1, ITERATIONS + 1):
        U, policy = as_pair(student.policy_iteration(mdp, start, TOL, count), "(U, policy)")
        utilities.append(as_array(U, (mdp.n_states,), "U"))
        policies.append(as_actions(policy, (mdp.n_states,), mdp.n_actions, "policy"))
    history = np.transpose(utilities).tolist()
    lines = [Series(f"U({s})", history[s]) for s in np.flatnonzero(~mdp.terminal)]
    changes = np.count_nonzero(np.diff(policies, axis=0), axis=1).tolist()
    return "A right U goes on moving after the policy has stopped changing.", [
        Chart("Utilities", "iteration", lines),
        Chart("States that changed their action", "iteration", [Series("states", changes, "dots")]),
        *(grid(mdp, f"After iteration {i}", utilities[i - 1], policies[i]) for i in SNAPSHOTS),
    ]


@figure("q_learning")
def learning(student, reference, cases):
    """Your Q-learner, between a small prize and a large one."""
    mdp = grid_mdp(TEMPTATION, GAMMA, slip=0, living=0, exits=PRIZES)
    start = start_of(TEMPTATION)
    env = SimulatedWorld(mdp, [start], EPISODE_LIMIT, STEPS, 0)
    Q, logs = student.q_learning.watch(env, STEPS, mdp.gamma, EPSILON, C, generator())
    taken = relive(env, logs, STEPS)
    Q = as_array(Q, (mdp.n_states, mdp.n_actions), "Q")
    returns = returns_by_episode(taken, mdp.gamma)
    recent = [
        np.mean(returns[max(0, k - EPISODES_AVERAGED) : k]) for k in range(1, len(returns) + 1)
    ]
    series = [
        Series(f"your mean over the last {EPISODES_AVERAGED}", recent),
        Series("straight to G", [PRIZES["G"] * GAMMA ** (STEPS_TO_G - 1)] * len(returns), "dashed"),
        Series("straight to N", [PRIZES["N"]] * len(returns), "dashed"),
    ]
    visits = np.bincount([start, *(step.s_next for step in taken)], minlength=mdp.n_states)
    visits[start] += len(returns)
    caption = (
        f"It took {STEPS:,} steps with ε = {EPSILON}, c = {C:g} and γ = {GAMMA}. A learner that "
        "never explores takes N, and never learns of G. A right one finds G sooner or later, and "
        f"its return climbs, though exploring keeps it below the best. {legend(mdp)}"
    )
    return caption, [
        Chart("Discounted return", "episode", series),
        grid(mdp, "Visits", visits)._replace(scale="visits"),
        grid(mdp, "Learned: the best Q and its action", Q.max(axis=1), Q.argmax(axis=1)),
    ]


def returns_by_episode(taken, gamma):
    """Of the episodes that ended."""
    returns, rewards = [], []
    for step in taken:
        rewards.append(step.r)
        if step.terminated or step.truncated:
            returns.append(sum(r * gamma**k for k, r in enumerate(rewards)))
            rewards = []
    return returns
