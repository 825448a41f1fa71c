import pytest
from gradescope_utils.autograder_utils.decorators import tags, weight

from autograder.checks import Wrong, as_array, cases, catches, expect_close

N_ACTIONS = 2


def expect_same_course(mine, theirs, steps):
    """Compares Q after each step, so that the first wrong one is shown."""
    got, expected = mine.learn_from(steps), theirs.learn_from(steps)
    got = as_array(got, expected.shape, "Q after each step")
    for n, step in enumerate(steps):
        expect_close(got[n], expected[n], f"After step {n + 1}, update{step}, Q")


def with_model(who, gamma, Q, model):
    agent = who.SweepingAgent(len(Q), N_ACTIONS, gamma, backups=5, theta=0.01)
    agent.Q, agent.model = Q, model
    return agent


@weight(4)
@catches("accepts-any-alpha")
def test_refuses_alpha(student):
    """The constructor refuses a learning rate that is not in (0, 1]."""
    for alpha in (-0.5, 0, 1.5):
        try:
            student.QLearningAgent(3, N_ACTIONS, 0.9, alpha=alpha)
        except ValueError:
            continue
        pytest.fail(f"With alpha={alpha}, it should raise ValueError.")


@weight(10)
@cases("runs")
def test_q_learning(student, reference, n_states, gamma, alpha, steps):
    """Each update moves one value towards its target."""
    mine = student.QLearningAgent(n_states, N_ACTIONS, gamma, alpha=alpha)
    theirs = reference.QLearningAgent(n_states, N_ACTIONS, gamma, alpha=alpha)
    expect_same_course(mine, theirs, steps)


@weight(6)
@cases("models")
def test_target(student, reference, gamma, Q, model):
    """The target is one step of lookahead in the model."""
    mine, theirs = (with_model(who, gamma, Q, model) for who in (student, reference))
    answers = {pair: (mine.target(*pair), theirs.target(*pair)) for pair in model}
    afterwards = mine.Q
    for pair, (got, expected) in answers.items():
        expect_close(got, expected, f"target{pair}")
    expect_close(afterwards, Q, "After the calls, Q")


@weight(6)
@cases("models")
def test_predecessors(student, reference, gamma, Q, model):
    """The predecessors of a state are the pairs that lead to it."""
    mine, theirs = (with_model(who, gamma, Q, model) for who in (student, reference))
    answers = [
        [sorted(map(tuple, agent.predecessors(state))) for agent in (mine, theirs)]
        for state in range(len(Q))
    ]
    for state, (got, expected) in enumerate(answers):
        if got != expected:
            raise Wrong(f"predecessors({state}): expected {expected}, got {got}.")


@weight(14)
@cases("sweeps")
@tags("SweepingAgent.update")
def test_sweeping(student, reference, n_states, gamma, backups, theta, steps):
    """Each update backs up the pairs of the highest priority."""
    mine = student.SweepingAgent(n_states, N_ACTIONS, gamma, backups=backups, theta=theta)
    theirs = reference.SweepingAgent(n_states, N_ACTIONS, gamma, backups=backups, theta=theta)
    expect_same_course(mine, theirs, steps)
