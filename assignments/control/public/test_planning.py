"""The public checks of planning.py. Run them with `grade local -a control`."""

from functools import partial

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import Wrong, as_pair, cases, expect_close, show_number
from autograder.rl.episodes import Step
from autograder.rl.iterations import Planner
from autograder.rl.judges import expect_one_of, expect_policy
from autograder.rl.stepping import explained
from autograder.rl.updates import first_wrong_update
from autograder.rl.working import lookahead_sum, operand

TOL = 1e-8
ENOUGH_ITERATIONS = 1000  # for every case, and a loop that never settles is soon over
MAX_TERMS = 8


@weight(2)
@cases("backups")
def test_backup(student, reference, mdp, U):
    """A backup gives each state its best lookahead from the old utilities."""
    got, expected = student.bellman_backup(mdp, U), reference.bellman_backup(mdp, U)
    values = reference.lookahead(mdp, U)
    expect_close(got, expected, "U", working=lambda s: best_of(mdp, s, U, values))


@weight(1)
@cases("first_sweeps")
def test_first_sweeps(student, reference, mdp, max_iterations):
    """After k iterations, U is the k-th backup of zeros, and the policy is greedy for it."""
    got = student.value_iteration(mdp, TOL, max_iterations)
    expect_run(got, student, reference, mdp, TOL, max_iterations)


@weight(1)
@cases("solvable")
def test_convergence(student, reference, mdp):
    """It ends on the optimal utilities and an optimal policy."""
    got = student.value_iteration(mdp, TOL, ENOUGH_ITERATIONS)
    expect_run(got, student, reference, mdp, TOL, ENOUGH_ITERATIONS)


@weight(1)
@cases("far_sighted")
def test_defaults(student, reference, mdp):
    """Given only the MDP, it runs for as long as U takes to settle."""
    expect_run(student.value_iteration(mdp), student, reference, mdp, TOL, ENOUGH_ITERATIONS)


@weight(1)
@cases("loose_tol")
def test_stopping(student, reference, mdp, tol):
    """It stops as soon as U moves by less than tol, and returns the newer U."""
    got = student.value_iteration(mdp, tol, ENOUGH_ITERATIONS)
    expect_run(got, student, reference, mdp, tol, ENOUGH_ITERATIONS)


@weight(3)
@cases("logs")
def test_model(student, reference, trace, n_states, n_actions):
    """P holds the shares of the outcomes, and R their mean rewards."""

    def estimate(steps):
        return as_pair(student.estimate_model(steps, n_states, n_actions), "(P, R)")

    def explain(history):
        """Of the table that failed, which is the last that was judged."""
        return first_wrong_update(
            [Step(*step) for step in trace],
            lambda count: estimate(trace[:count])[part],
            lambda count: [history[part]],
            lambda taken, count, table, index: write(trace[:count], *index),
            name,
        )

    got, expected = estimate(trace), reference.estimate_model(trace, n_states, n_actions)
    with explained(lambda: reference.model_history(trace, n_states, n_actions), explain):
        try:
            for part, (name, write) in enumerate([("P", share), ("R", mean)]):
                expect_close(got[part], expected[part], name, working=partial(write, trace))
        except Wrong as failure:
            if any(isinstance(table, np.ndarray) and np.isnan(table).any() for table in got):
                failure.symptoms = frozenset({"zero-over-zero"})
            raise


@weight(2)
@cases("logs")
def test_plan(student, reference, trace, n_states, n_actions, gamma):
    """The plan is optimal in the estimated model."""
    got = student.plan_from_trace(trace, n_states, n_actions, gamma)
    plan, mdp = reference.plan_in_estimate(trace, n_states, n_actions, gamma)
    U, _, values = plan
    expect_plan(got, mdp, plan, lambda s: f"in the estimated model,\n{best_of(mdp, s, U, values)}")


def share(trace, s, a, t):
    outcomes = [step[3] for step in trace if step[:2] == (s, a)]
    if not outcomes:
        return f"a={a} was never tried in s={s}, so it stays in {s}, which gives P[{s}, {a}, {t}]"
    return f"of the tries of a={a} in s={s}, to {t}: {outcomes.count(t)} / {len(outcomes)}"


def mean(trace, s, a, t):
    paid = [operand(step[2]) for step in trace if (*step[:2], step[3]) == (s, a, t)]
    if not paid:
        return f"no step went from s={s} by a={a} to {t}, which gives R[{s}, {a}, {t}]"
    terms = paid if len(paid) <= MAX_TERMS else [*paid[:MAX_TERMS], "..."]
    return f"({' + '.join(terms)}) / {len(paid)}"


def best_of(mdp, s, U, values):
    lines = [
        f"action {a}: {lookahead_sum(mdp, s, a, U)} = {show_number(value)}"
        for a, value in enumerate(values[s])
    ]
    return "\n".join([*lines, "the largest"])


def expect_run(got, student, reference, mdp, tol, limit):
    """If the answer is wrong, the report goes through the run an iteration at a time."""
    plans = reference.plans(mdp, tol, limit)
    U, _, values = plans[0]
    converged = (tol, limit) == (TOL, ENOUGH_ITERATIONS)
    working = (lambda s: best_of(mdp, s, U, values)) if converged else None

    def judge(answer):
        expect_one_of(plans, lambda plan: expect_plan(answer, mdp, plan, working))

    def explain(history):
        planner = Planner(
            lambda k: student.value_iteration(mdp, tol, k), mdp, history, keeps_policy=False
        )
        return planner.first_wrong_iteration(tol, limit, judge)

    with explained(lambda: reference.iteration_history(mdp, limit), explain):
        judge(got)


def expect_plan(got, mdp, plan, working=None):
    answer, (U, policy, values) = as_pair(got, "(U, policy)"), plan
    try:
        expect_close(answer[0], U, "U", working=working)
        expect_policy(answer[1], policy, values, working=lambda s, a: lookahead_sum(mdp, s, a, U))
    except Wrong as failure:
        failure.facts |= {"pair": answer, "ending": plan}  # for the picture of a grid
        raise
