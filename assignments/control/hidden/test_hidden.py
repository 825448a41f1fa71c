"""The public checks on cases from a secret seed, longer runs replayed, and the puzzles solved."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import Wrong, again, cases
from autograder.rl.episodes import as_script, expect_explored, generator, relive
from autograder.rl.stepping import explain_with

from ..public import test_learning as learning
from ..public import test_planning as planning
from ..public import test_puzzles as puzzles

test_backup = weight(3)(again(planning.test_backup))
test_first_sweeps = weight(2)(again(planning.test_first_sweeps))
test_convergence = weight(2)(again(planning.test_convergence))
test_defaults = weight(1)(again(planning.test_defaults))
test_stopping = weight(1)(again(planning.test_stopping))
test_model = weight(5)(again(planning.test_model))
test_plan = weight(3)(again(planning.test_plan))
test_probabilities = weight(2)(again(learning.test_probabilities))
test_sarsa_update = weight(3)(again(learning.test_sarsa_update))
test_expected_update = weight(3)(again(learning.test_expected_update))
test_sarsa_learns = weight(3)(again(learning.test_sarsa_learns))
test_sarsa_explores = weight(1)(again(learning.test_sarsa_explores))
test_expected_learns = weight(2)(again(learning.test_expected_learns))
test_expected_explores = weight(1)(again(learning.test_expected_explores))
test_linear_update = weight(4)(again(learning.test_linear_update))
test_linear_learns = weight(2)(again(learning.test_linear_learns))
test_linear_explores = weight(1)(again(learning.test_linear_explores))
test_average_return = weight(3)(again(learning.test_average_return))


@weight(3)
@cases("whole_episodes")
def test_sarsa_replay(student, reference, env, steps, gamma, epsilon, alpha):
    """On the cliff and elsewhere, its Q and its choices agree with a replay of its steps."""
    expect_replayed(student.sarsa, reference, "sarsa", env, (steps, gamma, epsilon, alpha))


@weight(2)
@cases("whole_episodes", "cut_episodes")
def test_expected_replay(student, reference, env, steps, gamma, epsilon, alpha):
    """On the cliff and elsewhere, its Q and its choices agree with a replay of its steps."""
    settings = steps, gamma, epsilon, alpha
    expect_replayed(student.expected_sarsa, reference, "expected_sarsa", env, settings)


@weight(2)
@cases("whole_episodes", "cut_episodes")
def test_linear_replay(student, reference, env, features, steps, gamma, epsilon, alpha):
    """On the cliff and elsewhere, its w and its choices agree with a replay of its steps."""
    settings = features, steps, gamma, epsilon, alpha
    expect_replayed(student.linear_q_learning, reference, "linear_q_learning", env, settings, "w")


@weight(1)
def test_near_by_the_edge(student, reference):
    """Solved with your numbers, the route ends at N, by the edge."""
    puzzles.expect_route(student.near_by_the_edge(), "N edge", reference, solved)


@weight(1)
def test_near_the_long_way(student, reference):
    """Solved with your numbers, the route ends at N, the long way."""
    puzzles.expect_route(student.near_the_long_way(), "N long", reference, solved)


@weight(1)
def test_far_by_the_edge(student, reference):
    """Solved with your numbers, the route ends at F, by the edge."""
    puzzles.expect_route(student.far_by_the_edge(), "F edge", reference, solved)


@weight(1)
def test_far_the_long_way(student, reference):
    """Solved with your numbers, the route ends at F, the long way."""
    puzzles.expect_route(student.far_the_long_way(), "F long", reference, solved)


@weight(1)
def test_never_leaves(student, reference):
    """Solved with your numbers, the route never ends."""
    puzzles.expect_route(student.never_leaves(), "never", reference, solved)


@weight(6)
def test_counterexample(student, reference):
    """Run on your MDP, hasty policy iteration stops at a policy that is not optimal."""
    mdp, claimed = puzzles.as_example(student.counterexample())
    policies, U, values = reference.live.hasty_run(mdp, claimed, puzzles.MAX_ITERATIONS)
    if not np.array_equal(*policies[-2:]):
        raise Wrong(f"The policy still changes after {puzzles.MAX_ITERATIONS} iterations.")
    as_claimed = np.array_equal(policies[-1], claimed[-1])
    symptom = "optimal-after-all" if as_claimed else "missed-improvement"
    puzzles.expect_clear_gain((values - U[:, None]).max(), policies[-1], U, symptom)


def expect_replayed(learner, reference, function, env, settings, name="Q"):
    got, logs = learner.watch(env, *settings, generator(env.step_limit))
    taken = relive(env, logs, env.step_limit)
    script, actions = as_script(env, taken), [step.a for step in taken]
    lessons, after, before = reference.live.replay(function, script, settings, actions)

    def histories(count):
        steps, size = list(map(tuple, taken[:count])), (script.n_states, script.n_actions)
        return reference.live.histories(function, steps, size, settings)

    try:
        learning.expect_any_lesson(got, lessons, taken, name)
    except Wrong as failure:
        run = learner, function, env, settings, env.step_limit, taken
        explain_with(failure, lambda: learning.first_wrong_step(*run, histories, name))
        raise
    *_, epsilon, _ = settings
    expect_explored(taken, after, before, epsilon)


def solved(reference, tenths):
    gamma, slip, living = (n / 10 for n in tenths)
    return reference.live.routes(puzzles.GRID, gamma, slip, [living])[0]
