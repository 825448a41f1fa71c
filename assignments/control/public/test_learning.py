"""The public checks of sarsa.py, linear.py and cliff.py. Run them with `grade local -a control`."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight

from autograder.checks import Wrong, as_array, cases, expect_close, show_number
from autograder.rl.episodes import expect_choices, expect_learned, generator, relive, steps_table
from autograder.rl.exploring import expect_epsilon_greedy
from autograder.rl.judges import expect_one_of
from autograder.rl.stepping import explained
from autograder.rl.updates import cut_short, first_wrong_update, histories_among
from autograder.rl.working import dot_sum, operand, td_sum
from autograder.rl.worlds import ScriptedWorld

SHORTEST_WALK = 6  # steps from the start of the cliff to its goal


@weight(2)
@cases("rows")
def test_probabilities(student, reference, values, epsilon):
    """Every action has epsilon / A, and the best share the rest."""
    got = as_array(student.action_probabilities(values, epsilon), values.shape, "probabilities")
    expected = reference.action_probabilities(values, epsilon)
    share, tied = f"{epsilon:g} / {len(values)}", values == values.max()
    if tied.sum() > 1:
        total = expected[tied].sum()
        expect_close(
            got[tied].sum(),
            total,
            f"The total for the best actions, {np.flatnonzero(tied).tolist()}",
            working=lambda: f"{tied.sum()} * {share} + (1 - {epsilon:g})",
        )
        # They may divide it in any way that leaves each its share of the exploring.
        expected = np.where(tied, np.maximum(got, expected.min()), expected)
    expect_close(
        got,
        expected,
        "probabilities",
        working=lambda a: f"{share} + (1 - {epsilon:g})" if tied[a] and tied.sum() == 1 else share,
    )


@weight(2)
@cases("updates")
def test_sarsa_update(student, reference, Q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    """The target uses the value of the action chosen next."""
    arguments = Q, s, a, r, s_next, a_next, terminated, alpha, gamma
    step, next_value = (s, a, r, s_next, terminated), operand(Q[s_next, a_next])
    expect_close(
        student.sarsa_update(*arguments),
        reference.sarsa_update(*arguments),
        f"The new Q[{s}, {a}]",
        working=lambda: td_sum(Q, step, show_number(alpha), gamma, next_value),
    )


@weight(2)
@cases("updates")
def test_expected_update(student, reference, Q, s, a, r, s_next, terminated, alpha, gamma, epsilon):
    """The target averages the next values, each weighed by its epsilon-greedy probability."""
    step = (s, a, r, s_next, terminated)
    got = student.expected_sarsa_update(Q, *step, alpha, gamma, epsilon)
    average = f"({dot_sum(reference.action_probabilities(Q[s_next], epsilon), Q[s_next])})"
    expect_close(
        got,
        reference.expected_sarsa_update(Q, *step, alpha, gamma, epsilon),
        f"The new Q[{s}, {a}]",
        working=lambda: td_sum(Q, step, show_number(alpha), gamma, average),
    )


@weight(3)
@cases("scripts")
def test_sarsa_learns(student, reference, env, steps, gamma, epsilon, alpha, runs):
    """Each update uses the action that is really taken next."""
    expect_lessons(student.sarsa, reference, "sarsa", env, (steps, gamma, epsilon, alpha), runs)


@weight(1)
@cases("corridors")
def test_sarsa_explores(student, env, steps, gamma, epsilon, alpha):
    """It acts epsilon-greedily, at the start of an episode and within it."""
    Q, logs = student.sarsa.watch(env, steps, gamma, epsilon, alpha, generator(steps))
    expect_corridor_mastered(Q, env, logs, epsilon)


@weight(2)
@cases("scripts")
def test_expected_learns(student, reference, env, steps, gamma, epsilon, alpha, runs):
    """Whichever actions it takes, it makes the expected update after each."""
    settings = steps, gamma, epsilon, alpha
    expect_lessons(student.expected_sarsa, reference, "expected_sarsa", env, settings, runs)


@weight(1)
@cases("corridors")
def test_expected_explores(student, env, steps, gamma, epsilon, alpha):
    """It acts epsilon-greedily for what it has learned."""
    Q, logs = student.expected_sarsa.watch(env, steps, gamma, epsilon, alpha, generator(steps))
    expect_corridor_mastered(Q, env, logs, epsilon)


@weight(3)
@cases("weights")
def test_linear_update(student, reference, w, features, s, a, r, s_next, terminated, alpha, gamma):
    """Each weight moves by the same error, times its own feature."""
    arguments = w, features, s, a, r, s_next, terminated, alpha, gamma

    def working(i):
        return linear_sum(w, features, (s, a, r, s_next, terminated), alpha, gamma, i)

    got = student.linear_update(*arguments)
    expect_close(got, reference.linear_update(*arguments), "w", working=working)


@weight(2)
@cases("scripts")
def test_linear_learns(student, reference, env, features, steps, gamma, epsilon, alpha, runs):
    """Whichever actions it takes, it learns the right weights from them."""
    settings = features, steps, gamma, epsilon, alpha
    expect_lessons(
        student.linear_q_learning, reference, "linear_q_learning", env, settings, runs, "w"
    )


@weight(1)
@cases("corridors")
def test_linear_explores(student, env, features, steps, gamma, epsilon, alpha):
    """It acts epsilon-greedily for the values that its weights stand for."""
    settings = features, steps, gamma, epsilon, alpha
    w, logs = student.linear_q_learning.watch(env, *settings, generator(steps))
    # Each (s, a) has a feature of its own here, so the weights are the table.
    Q = as_array(w, features.shape[2:], "w").reshape(features.shape[:2])
    expect_corridor_mastered(Q, env, logs, epsilon)


@weight(2)
@cases("walks", "tours")
def test_average_return(student, env, Q, epsilon, episodes):
    """It plays whole episodes, epsilon-greedily, and averages what they paid."""
    got, logs = student.average_return.watch(env, Q, epsilon, episodes, generator(episodes))
    taken = relive(env, logs, None)
    ends = [count for count, step in enumerate(taken, 1) if step.terminated or step.truncated]
    if len(ends) != episodes:
        raise Wrong(
            f"It played {len(ends)} episodes to their end, and should play {episodes}.",
            working=lambda: steps_table(taken),
        )
    # No more steps than every run has: a number that hung on its luck would bend the odds.
    is_scripted = isinstance(env, ScriptedWorld)
    judged = taken if is_scripted else taken[: episodes * min(SHORTEST_WALK, env.episode_limit)]
    try:
        expect_choices(judged, Q[[step.s for step in judged]], epsilon)
    except Wrong as failure:
        failure.symptoms -= {"max-starts-at-zero"}  # on a cliff, any habit of going up would fit
        raise
    returns = np.add.reduceat([step.r for step in taken], [0, *ends[:-1]])
    try:
        expect_close(
            got,
            returns.mean(),
            "The mean return",
            working=lambda: (
                f"Your episodes paid {', '.join(map(show_number, returns[:8]))}"
                f"{', ...' * (episodes > 8)}\n{show_number(returns.sum())} / {episodes}"
            ),
        )
    except Wrong as failure:
        miscounts = {
            "mean-over-steps": returns.sum() / len(taken),
            "return-runs-on": returns.cumsum().mean(),
            "last-reward-dropped": returns.mean() - np.mean([taken[end - 1].r for end in ends]),
        }
        found = as_array(got, (), "The mean return")
        failure.symptoms = frozenset(id for id in miscounts if np.isclose(found, miscounts[id]))
        raise


def expect_lessons(learner, reference, function, script, settings, runs, name="Q"):
    """The world is the same whatever it does, so the record has an answer for all it can do."""

    def explain(histories):
        """Of the run that failed, which is the last that was made."""
        histories = histories_among(histories, taken)
        return first_wrong_step(learner, function, script, settings, run, taken, histories, name)

    lessons = None
    for run in range(runs):
        got, logs = learner.watch(script, *settings, generator(run))
        taken = relive(script, logs, script.step_limit)
        if lessons is None:
            lessons = reference.lessons(function, script, settings)
        with explained(lambda: reference.script_histories(function, script, settings), explain):
            expect_any_lesson(got, lessons[tuple(step.a for step in taken)], taken, name)


def first_wrong_step(learner, function, env, settings, seed, taken, histories, name):
    *features, _, gamma, epsilon, alpha = settings

    def arithmetic(taken, count, table, index):
        step = taken[count - 1]
        if features:
            return linear_sum(table, *features, step[:5], alpha, gamma, *index)
        values, note = table[step.s_next], ""
        if step.terminated:
            future = ""
        elif function == "expected_sarsa":
            shares = " + ".join(map(operand, values))
            future = (
                f"({epsilon:g} / {len(values)} * ({shares})"
                f" + (1 - {epsilon:g}) * {operand(values.max())})"
            )
        elif step.truncated or count == len(taken):
            future, note = f"Q[{step.s_next}, a_next]", "a_next is never taken, so any will do.\n"
        else:
            future, note = operand(values[taken[count].a]), f"It takes a_next={taken[count].a}.\n"
        return f"{note}Q{list(index)} = {td_sum(table, step[:5], f'{alpha:g}', gamma, future)}"

    after = cut_short(learner, env, lambda k: (*features, k, gamma, epsilon, alpha), seed, taken)
    return first_wrong_update(taken, after, histories, arithmetic, name)


def linear_sum(w, features, step, alpha, gamma, i):
    s, a, r, s_next, terminated = step

    def value(vector):
        used = np.flatnonzero(vector)
        return dot_sum(w[used], vector[used]) or "0"

    future = "" if terminated else f" + {gamma:g} * max({', '.join(map(value, features[s_next]))})"
    return (
        f"delta = {show_number(r)}{future} - ({value(features[s, a])})\n"
        f"w[{i}] = {show_number(w[i])} + {alpha:g} * delta * {operand(features[s, a, i])}"
    )


def expect_any_lesson(got, lessons, taken, name):
    expect_one_of(lessons, lambda lesson: expect_learned(got, lesson, taken, name))


def expect_corridor_mastered(Q, env, logs, epsilon):
    """In states 0 and 1, one action is so much the best that every right learner finds it."""
    taken = relive(env, logs, env.step_limit)
    rewards = env.mdp.R.sum(axis=2)
    Q, best = as_array(Q, rewards.shape, "Q"), rewards.argmax(axis=1)
    judged = [once_found([step.a for step in taken if step.s == s], rewards[s]) for s in (0, 1)]
    failures = {}
    for s, actions in enumerate(judged):
        try:
            expect_epsilon_greedy(actions, rewards[s], epsilon, in_loop=True)
        except Wrong as failure:
            failure.args = (f"{failure} That was in state {s}.",)
            failures[s] = failure
    if list(failures) == [0] and np.mean(np.equal(judged[0], best[0])) < 0.1 + 1 / len(Q[0]):
        raise Wrong(
            f"{failures[0]} Those were the first choices of its episodes. The others were fine.",
            symptoms=["action-outlives-episode"],
            working=failures[0].working,
        )
    if failures:
        raise failures[min(failures)]
    for s in (0, 1):
        if (Q[s] >= Q[s, best[s]]).sum() > 1:
            raise Wrong(f"In state {s} action {best[s]} is by far the best, but not in your Q.")


def once_found(actions, rewards):
    """The choices after the best action has paid, or after all the others have cost."""
    untried = set(range(len(rewards))) - {rewards.argmax()}
    for count, a in enumerate(actions[: len(actions) // 2], 1):
        untried.discard(a)
        if rewards[a] > 0 or not untried:
            return actions[count:]
    return actions  # greedy steps alone try every action, so this learner is not greedy
