"""The public checks of policy_iteration.py. Run them with `grade local`."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import Wrong, as_array, as_pair, cases, expect_close, tolerance_for
from autograder.rl.iterations import Planner
from autograder.rl.judges import expect_kept_on_ties, expect_one_of, expect_policy
from autograder.rl.stepping import explained
from autograder.rl.working import lookahead_sum

TOL = 1e-8
ENOUGH_ITERATIONS = 1000  # for every case; it spares you the wait for a loop that never settles
LOOSEST_STOP = 1e-2


@weight(4)
@cases("planning", "lookaheads")
def test_sweep(student, reference, mdp, policy, U):
    """One sweep backs up every state from the old utilities."""
    expect_close(
        student.evaluation_sweep(mdp, policy, U),
        reference.evaluation_sweep(mdp, policy, U),
        "U",
        working=lambda s: lookahead_sum(mdp, s, policy[s], U),
    )


@weight(2)
@cases("planning")
def test_value(student, reference, mdp, policy):
    """The value of a policy satisfies its Bellman equation, at least roughly."""
    U = reference.policy_value(mdp, policy)
    got = as_array(student.policy_value(mdp, policy), U.shape, "U")
    last_change = max(LOOSEST_STOP, tolerance_for(U).max())
    if not could_have_stopped(got, U, mdp.gamma, last_change):
        expect_close(got, U, "U", working=lambda s: lookahead_sum(mdp, s, policy[s], U))


@weight(1)
@cases("planning", "evaluations", "far_sighted")
def test_value_accuracy(student, reference, mdp, policy):
    """The value of a policy has converged, to within 1e-4."""
    got = student.policy_value(mdp, policy)
    U = reference.policy_value(mdp, policy)
    expect_close(got, U, "U", working=lambda s: lookahead_sum(mdp, s, policy[s], U))


@weight(3)
@cases("planning", "lookaheads")
def test_lookahead(student, reference, mdp, U):
    """The lookahead weighs reward and discounted utility by probability."""
    expect_close(
        student.action_values(mdp, U),
        reference.action_values(mdp, U),
        "lookahead",
        working=lambda s, a: lookahead_sum(mdp, s, a, U),
    )


@weight(3)
@cases("planning", "now_or_later", "close_calls", "lookaheads")
def test_improvement(student, reference, mdp, policy, U):
    """The improved policy takes a best action in every state."""
    expect_policy(
        student.improve_policy(mdp, policy, U),
        reference.improve_policy(mdp, policy, U),
        reference.action_values(mdp, U),
        working=lambda s, a: lookahead_sum(mdp, s, a, U),
    )


@weight(1)
@cases("ties")
def test_improvement_on_ties(student, reference, mdp, policy, U):
    """An action stays unless another is strictly better."""
    got = student.improve_policy(mdp, policy, U)
    expected = reference.improve_policy(mdp, policy, U)
    expect_kept_on_ties(got, expected, reference.action_values(mdp, U), policy)


@weight(2)
@cases("first_iterations", "now_or_later")
def test_first_iterations(student, reference, mdp, policy, max_iterations):
    """Each iteration is one sweep, then one improvement."""
    got = student.policy_iteration(mdp, policy, TOL, max_iterations)
    expect_run(got, student, reference, mdp, policy, TOL, max_iterations)


@weight(2)
@cases("convergence")
def test_convergence(student, reference, mdp, policy):
    """It ends on the optimal utilities and an optimal policy."""
    got = student.policy_iteration(mdp, policy, TOL, ENOUGH_ITERATIONS)
    expect_run(got, student, reference, mdp, policy, TOL, ENOUGH_ITERATIONS)


@weight(1)
@cases("random_start")
def test_random_start(student, reference, mdp):
    """Given only the MDP, it starts from a policy of its own."""
    got = student.policy_iteration(mdp)
    expect_run(got, student, reference, mdp, None, TOL, ENOUGH_ITERATIONS)


@weight(1)
@cases("loose_tol", "early_stops")
def test_stopping(student, reference, mdp, policy, tol):
    """It stops once the policy holds and U changes by less than tol."""
    got = student.policy_iteration(mdp, policy, tol, ENOUGH_ITERATIONS)
    expect_run(got, student, reference, mdp, policy, tol, ENOUGH_ITERATIONS)


@weight(1)
@cases("ties")
def test_iteration_on_ties(student, reference, mdp, policy):
    """Within the loop too, an action stays unless another is strictly better."""
    U, got = as_pair(student.policy_iteration(mdp, policy, TOL, 1), "(U, policy)")
    expected_U, expected, values = reference.endings(mdp, policy, TOL, 1)[0]
    expect_close(U, expected_U, "U")
    expect_kept_on_ties(got, expected, values, policy)


def could_have_stopped(got, U, gamma, last_change):
    """Whether it is as near to U as right sweeps are, once one has moved by only so much."""
    return (np.abs(got - U) <= last_change * gamma / (1 - gamma) + tolerance_for(U)).all()


def expect_run(got, student, reference, mdp, policy, tol, limit):
    """If the answer is wrong, the report goes through the run an iteration at a time."""
    endings = reference.endings(mdp, policy, tol, limit)
    start = np.zeros(mdp.n_states, int) if policy is None else policy

    def judge(answer):
        expect_ending(answer, mdp, endings, converged=(tol, limit) == (TOL, ENOUGH_ITERATIONS))

    def explain(history):
        planner = Planner(
            lambda k: student.policy_iteration(mdp, start, tol, k), mdp, history, keeps_policy=True
        )
        return planner.first_wrong_iteration(tol, limit, judge)

    with explained(lambda: reference.iteration_history(mdp, start, limit), explain):
        judge(got)


def expect_ending(got, mdp, endings, converged):
    """The answer is one of the right endings."""
    got_U, got_policy = as_pair(got, "(U, policy)")

    def expect(ending):
        U, policy, values = ending

        def sweep(s):
            return lookahead_sum(mdp, s, policy[s], U)

        try:
            expect_close(got_U, U, "U", working=sweep if converged else None)
            expect_policy(
                got_policy, policy, values, working=lambda s, a: lookahead_sum(mdp, s, a, U)
            )
        except Wrong as failure:
            failure.facts |= {"pair": (got_U, got_policy), "ending": ending}
            raise

    expect_one_of(endings, expect)
