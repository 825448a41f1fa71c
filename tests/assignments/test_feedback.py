"""What model-written wrong submissions are told, by the public record alone."""

import functools

import numpy as np
import pytest
from support import ROOT

from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.changes import Change
from autograder.engine.suite.record import Record
from autograder.engine.suite.solution import Solutions

OWN_RANDOMNESS = "(Q, s, epsilon, np.random.default_rng())"
# The function that is graded, changes to the solution, and words that the report must have.
STEPS = {
    "mdp": {
        "a sweep drifts": (
            "policy_iteration", [("_iterate", "U = evaluation_sweep(mdp, policy, U)",
                                  "U = evaluation_sweep(mdp, policy, U * 1.1)")],
            ["iteration is number 2", "max_iterations=1, your answer is right", "U[0]: expected"],
        ),
        "improves on the wrong U": (
            "policy_iteration", [("_iterate", "improve_policy(mdp, policy, U)",
                                  "improve_policy(mdp, policy, -U)")],
            ["iteration is number 1", "Its new U is right", "policy["],
        ),
        "stops after twenty": (
            "policy_iteration", [("policy_iteration", "(max_iterations)",
                                  "(min(max_iterations, 20))")],
            ["returns the U of iteration 20", "not below tol = 1e-08"],
        ),
        "ignores tol": (
            "policy_iteration", [("_has_settled", "< tol", "< 1e-9")],
            ["it has settled", "which is below tol = 0.02", "Yours: it goes on"],
        ),
        "a wrong default": (
            "policy_iteration", [("policy_iteration", "10_000", "10")], ["given every argument"],
        ),
        "counts wrap around": (
            "learn_from_trace", [("_learn", "+= 1", "= visits[s, a] % 100 + 1")],
            ["step is number 101", "visit 101"],
        ),
        "the third step is skipped": (
            "q_learning", [("q_learning", "_learn(", "env.steps_taken == 3 or _learn(")],
            ["step is number 3", "Cut short before it, your Q is right", "step 3: s=0"],
        ),
        "and its actions are its own": (
            "q_learning", [("q_learning", "_learn(", "env.steps_taken == 3 or _learn("),
                           ("q_learning", "(Q, s, epsilon, rng)", OWN_RANDOMNESS)],
            ["step is number 3"],
        ),
        "starts from ones": (
            "q_learning", [("_start", "return np.zeros", "return np.ones")],
            ["step is number 1", "should still be 0, but yours is 1"],
        ),
        "raises when it is cut short": (
            "q_learning", [("q_learning", "return Q", "return Q + 1 / (steps > 3)")],
            ["Learning from them gives"],
        ),
    },
    "control": {
        "a backup drifts": (
            "value_iteration", [("value_iteration", "(mdp, U), U", "(mdp, U * 1.1), U")],
            ["iteration is number 2", "is the largest of"],
        ),
        "a third reward is lost": (
            "estimate_model", [("_tally", "+= r", "+= r * (counts[s, a, s_next] != 3)")],
            ["The first wrong step", "Cut short before it, your R is right", ") / 3"],
        ),
        "learns from the other action": (
            "sarsa", [("sarsa", "a_next, terminated", "a_next ^ 1, terminated")],
            ["step is number 2", "It takes a_next="],
        ),
        "halves epsilon in the target": (
            "expected_sarsa", [("expected_sarsa", "gamma, epsilon)", "gamma, epsilon / 2)")],
            ["step is number 2", "/ 2 * ("],
        ),
        "squares gamma": (
            "linear_q_learning", [("linear_q_learning", "alpha, gamma)", "alpha, gamma**2)")],
            ["step is number 2", "Before it, w = [", "delta = "],
        ),
        "stays in its first state": (
            "average_return", [("_play", "s, r,", "_, r,")], ["At step 2, in state 0"],
        ),
    },
}  # fmt: skip
STOP = "np.abs(U - previous).max() < 1e-10"
# As above, with the names that it gets, and the points that it keeps.
NAMES = {
    "mdp": {
        "stops at 1e-4": (
            "policy_value", [("policy_value", "1e-10", "1e-4")], ({"loose-tolerance"}, 6),
        ),
        "stops by allclose": (
            "policy_value", [("policy_value", STOP, "np.allclose(U, previous)")],
            ({"loose-tolerance"}, 6),
        ),
        "stops at 1e-3, and would never give up": (
            "policy_value", [("policy_value", "1e-10", "1e-3"),
                             ("policy_value", "for _ in range(_MAX_SWEEPS)", "while True")],
            ({"loose-tolerance"}, 6),
        ),
        "rounds its value": (
            "policy_value", [("policy_value", "return U", "return U.round(3)")], (set(), 6),
        ),
        "explores where the best is 0": (
            "epsilon_greedy", [("epsilon_greedy", "if rng", "if Q[s].max() == 0 or rng")],
            (set(), 0),
        ),
    },
    "control": {
        "a right loop calls a wrong update": (
            "sarsa", [("sarsa_update", "Q[s_next, a_next]", "Q[s_next, a] - 0.1 * Q[s, a]")],
            (set(), 2),
        ),
        "a loop's own update uses the same action": (
            "sarsa", [("sarsa", "a_next, terminated, alpha,", "a, terminated, alpha / 2,")],
            (set(), 2),
        ),
    },
}  # fmt: skip


@functools.cache
def reports(name, hidden):
    assignment = load_assignment(name, ROOT)
    right = Solutions(assignment).sources

    def report(grader, function, changes, _):
        sources = dict(right)
        for change in map(Change._make, changes):
            module = next(m for m in sources if f"def {change.function}(" in sources[m])
            [place] = change.places_in(sources[module])
            sources[module] = change.made_at(place, sources[module])
        sent = Submission.of_sources(sources)
        return grader.grade(sent, only=[function], trusted=True, diagnose=hidden)

    def grade(grader):
        if not hidden:
            grader.session.suites["public"].reference.solutions = None  # as in the handout
        return {
            id: report(grader, *entry) for id, entry in (NAMES if hidden else STEPS)[name].items()
        }

    return with_grader(assignment, grade, hidden=hidden)


@pytest.mark.parametrize(("name", "slip"), [(name, slip) for name in STEPS for slip in STEPS[name]])
def test_the_first_wrong_step_is_shown(name, slip):
    failure = next(row.failure for row in reports(name, False)[slip].rows if not row.passed)
    for words in STEPS[name][slip][2]:
        assert words in f"{failure.message}\n{failure.working}"


@pytest.mark.parametrize(("name", "slip"), [(name, slip) for name in NAMES for slip in NAMES[name]])
def test_it_gets_no_wrong_name_and_the_points_that_the_handout_says(name, slip):
    rows = reports(name, True)[slip].rows
    named = {id for row in rows for id in row.mistakes}
    assert (named, sum(row.score for row in rows)) == NAMES[name][slip][2]


def cases_of(name, case_set):
    assignment = load_assignment(name, ROOT)
    found = Record(assignment, "public").cases(case_set)
    return [(Solutions(assignment).right, case.arguments) for case in found]


def test_the_planners_histories_end_where_the_solution_does():
    for solution, case in cases_of("mdp", "first_iterations"):
        mdp, policy, count = case["mdp"], case["policy"], case["max_iterations"]
        U, policies, _ = solution.iteration_history(mdp, policy, count)
        assert len(U) - 1 == min(count, 12)
        np.testing.assert_allclose(
            [U[-1], policies[-1]], solution.policy_iteration(mdp, policy, 0, len(U) - 1)
        )
    for solution, case in cases_of("control", "first_sweeps"):
        mdp, count = case["mdp"], case["max_iterations"]
        U, policies, _ = solution.iteration_history(mdp, count)
        assert len(U) - 1 == min(count, 12)
        np.testing.assert_allclose(
            [U[-1], policies[-1]], solution.value_iteration(mdp, 0, len(U) - 1)
        )


def test_the_learners_histories_end_where_the_solution_does():
    for solution, case in cases_of("mdp", "scripts"):
        question = case["env"], case["gamma"], case["c"]
        ends = solution.script_histories(*question)[..., 0, -1, :, :]
        np.testing.assert_allclose(ends, solution.q_for_all_choices(*question))
    for solution, case in cases_of("control", "logs"):
        question = case["trace"], case["n_states"], case["n_actions"]
        ends = solution.model_history(*question)[:, -1]
        np.testing.assert_allclose(ends, solution.estimate_model(*question))
    for solution, case in cases_of("control", "scripts")[1:4]:
        for learner in ("sarsa", "expected_sarsa", "linear_q_learning"):
            names = ["features"] * ("linear" in learner) + ["steps", "gamma", "epsilon", "alpha"]
            question = learner, case["env"], [case[name] for name in names]
            actions = (0, 1, 1, 0, 0, 1, 0)[: case["steps"]]
            ends = solution.script_histories(*question)[actions][:, -1]
            lessons = solution.lessons(*question)[actions]
            np.testing.assert_allclose(*(np.unique(x.round(9), axis=0) for x in (ends, lessons)))
