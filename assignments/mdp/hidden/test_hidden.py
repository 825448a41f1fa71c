"""The public checks again, on cases from a secret seed, and the replay of a longer run."""

from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import Wrong, again, cases
from autograder.rl.episodes import as_script, expect_explored, expect_learned, generator, relive
from autograder.rl.stepping import explain_with
from autograder.rl.updates import cut_short, first_wrong_update

from ..public import test_learning as learning
from ..public import test_planning as planning

test_sweep = weight(6)(again(planning.test_sweep))
test_value = weight(4)(again(planning.test_value))
test_value_accuracy = weight(1)(again(planning.test_value_accuracy))
test_lookahead = weight(5)(again(planning.test_lookahead))
test_improvement = weight(4)(again(planning.test_improvement))
test_improvement_on_ties = weight(2)(again(planning.test_improvement_on_ties))
test_first_iterations = weight(3)(again(planning.test_first_iterations))
test_convergence = weight(3)(again(planning.test_convergence))
test_random_start = weight(1)(again(planning.test_random_start))
test_stopping = weight(2)(again(planning.test_stopping))
test_iteration_on_ties = weight(1)(again(planning.test_iteration_on_ties))
test_reading_q = weight(3)(again(learning.test_reading_q))
test_rate = weight(2)(again(learning.test_rate))
test_update = weight(6)(again(learning.test_update))
test_choice = weight(5)(again(learning.test_choice))
test_trace = weight(5)(again(learning.test_trace))
test_learning_loop = weight(2)(again(learning.test_learning_loop))
test_exploring_loop = weight(1)(again(learning.test_exploring_loop))


@weight(4)
@cases("worlds")
def test_replay(student, reference, env, steps, gamma, epsilon, c):
    """On a longer run, its Q and its choices agree with a replay of its own steps."""
    Q, logs = student.q_learning.watch(env, steps, gamma, epsilon, c, generator(steps))
    taken = relive(env, logs, steps)
    actions = [step.a for step in taken]
    expected, after, before = reference.live.replay(as_script(env, taken), actions, gamma, c)

    def explain():
        rerun = cut_short(student.q_learning, env, lambda k: (k, gamma, epsilon, c), steps, taken)
        history = reference.live.trace_history(list(map(tuple, taken)), *expected.shape, gamma, c)
        return first_wrong_update(taken, rerun, lambda k: [history], learning.arithmetic(gamma, c))

    try:
        expect_learned(Q, expected, taken)
    except Wrong as failure:
        explain_with(failure, explain)
        raise
    expect_explored(taken, after, before, epsilon)
