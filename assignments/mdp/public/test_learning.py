"""The public checks of q_learning.py. Run them with `grade local`."""

from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import Wrong, as_array, as_pair, cases, expect_close, show_number
from autograder.rl.episodes import Step, expect_learned, generator, relive
from autograder.rl.exploring import expect_epsilon_greedy
from autograder.rl.judges import as_actions, expect_policy
from autograder.rl.stepping import explained
from autograder.rl.updates import cut_short, first_wrong_update, histories_among
from autograder.rl.working import update_sum

STEPS_TO_FIND_THE_BEST = 100


@weight(2)
@cases("tables")
def test_reading_q(student, reference, Q):
    """U and the policy are each state's best value and best action."""
    U, policy = as_pair(student.utilities_and_policy(Q), "(U, policy)")
    expected_U, expected_policy = reference.utilities_and_policy(Q)
    expect_close(U, expected_U, "U", working=lambda s: f"max({', '.join(map(show_number, Q[s]))})")
    expect_policy(policy, expected_policy, Q)


@weight(2)
@cases("rates")
def test_rate(student, reference, n, c):
    """The learning rate falls with the number of visits."""
    got = student.learning_rate(n, c)
    expect_close(got, reference.learning_rate(n, c), "alpha", working=lambda: f"{c} / ({c} + {n})")


@weight(4)
@cases("updates")
def test_update(student, reference, Q, s, a, r, s_next, terminated, alpha, gamma):
    """One step moves Q[s, a] towards its target."""
    step = (s, a, r, s_next, terminated)
    expect_close(
        student.q_update(Q, *step, alpha, gamma),
        reference.q_update(Q, *step, alpha, gamma),
        f"The new Q[{s}, {a}]",
        working=lambda: update_sum(Q, step, show_number(alpha), gamma),
    )


@weight(3)
@cases("choices")
def test_choice(student, Q, s, epsilon, draws):
    """Each action is picked as often as epsilon-greedy would pick it."""
    picks = student.epsilon_greedy.repeat(draws, Q, s, epsilon, generator(draws + Q.size))
    if not isinstance(picks, list) or len(picks) != draws:
        raise Wrong("It should return one action a call.")
    as_actions(picks[0], (), Q.shape[1], "The action")
    expect_epsilon_greedy(as_actions(picks, (draws,), Q.shape[1], "call"), Q[s], epsilon)


@weight(3)
@cases("traces")
def test_trace(student, reference, trace, n_states, n_actions, gamma, c):
    """Learning from a trace makes one update a step, in order."""
    settings = n_states, n_actions, gamma, c
    got = student.learn_from_trace(trace, *settings)

    def explain(history):
        return first_wrong_update(
            [Step(*step) for step in trace],
            lambda count: student.learn_from_trace(trace[:count], *settings),
            lambda count: [history],
            arithmetic(gamma, c),
        )

    with explained(lambda: reference.trace_history(trace, *settings), explain):
        expect_close(got, reference.learn_from_trace(trace, *settings), "Q")


@weight(3)
@cases("scripts")
def test_learning_loop(student, reference, env, steps, gamma, epsilon, c, runs):
    """Whichever actions it takes, it learns the right Q from them."""

    def explain(histories):
        """Of the run that failed, which is the last that was made."""
        after = cut_short(student.q_learning, env, lambda k: (k, gamma, epsilon, c), run, taken)
        histories = histories_among(histories, taken)
        return first_wrong_update(taken, after, histories, arithmetic(gamma, c))

    table = None
    for run in range(runs):
        Q, logs = student.q_learning.watch(env, steps, gamma, epsilon, c, generator(run))
        taken = relive(env, logs, steps)
        if table is None:
            table = reference.q_for_all_choices(env, gamma, c)
        with explained(lambda: reference.script_histories(env, gamma, c), explain):
            expect_learned(Q, table[tuple(step.a for step in taken)], taken)


@weight(2)
@cases("bandits")
def test_exploring_loop(student, env, steps, gamma, epsilon, c):
    """It finds the best action, and keeps exploring at the rate asked for."""
    Q, logs = student.q_learning.watch(env, steps, gamma, epsilon, c, generator(steps))
    actions = [step.a for step in relive(env, logs, steps)]
    rewards = env.mdp.R[0, :, 0]
    best = rewards.argmax()
    learned = as_array(Q, (1, len(rewards)), "Q")[0]
    expect_epsilon_greedy(actions[STEPS_TO_FIND_THE_BEST:], rewards, epsilon, in_loop=True)
    if (learned >= learned[best]).sum() > 1:
        raise Wrong(f"Action {best} pays by far the most, but your Q does not favour it.")


def arithmetic(gamma, c):
    def write(taken, count, Q, pair):
        n = [step[:2] for step in taken[:count]].count(pair)
        return (
            f"This is visit {n} to s={pair[0]} with a={pair[1]}, so alpha = {c:g}/({c:g}+{n}).\n"
            f"Q{list(pair)} = {update_sum(Q, taken[count - 1][:5], 'alpha', gamma)}"
        )

    return write
