"""Naming mistakes, on model-written submissions that are not among the overrides."""

import pytest
from support import ROOT, copy_course, edit, grade, grade_local, submission

from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import read_submission

UPDATE = """
def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
    target = r if terminated else r + {}
    return (1 - alpha) * Q[s][a] + alpha * target
"""
ARGMAX = UPDATE.format("gamma * np.argmax(Q[s_next])")
OWN_COPY = """
def learn_from_trace(trace, n_states, n_actions, gamma, c):
    Q, N = np.zeros((2, n_states, n_actions))
    for s, a, r, t, done in trace:
        N[s, a] += 1
        Q[s, a] += ({alpha}) * (r + (0 if done else {future}) - Q[s, a])
    return Q
"""
FLOOR = """
def improve_policy(mdp, policy, U):
    chosen = list(policy)
    for s, row in enumerate(action_values(mdp, U)):
        best, chosen[s] = {}, None
        for a in [policy[s], *range(mdp.n_actions)]:
            if row[a] > best:
                best, chosen[s] = row[a], a
    return chosen
"""
SWEEPS = """
def policy_value(mdp, policy):
    rows = np.arange(mdp.n_states), policy
    U, P, r = np.zeros(mdp.n_states), mdp.P[rows], (mdp.P * mdp.R).sum(2)[rows]
    {}
    return U
"""
INLINE_IMPROVEMENT = """
def _iterate(mdp, policy, U):
    U = evaluation_sweep(mdp, policy, U)
    values = (mdp.P * ({})).sum(2)
    keep = values[np.arange(len(U)), policy] >= values.max(1)
    return U, np.where(keep, policy, values.argmax(1))
"""
LEARNS_AFTER_RESET = """
def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s, _ = env.reset()
    for _ in range(steps):
        a = epsilon_greedy(Q, s, epsilon, rng)
        t, r, terminated, truncated, _ = env.step(a)
        t = env.reset()[0] if terminated or truncated else t
        _learn(Q, visits, (s, a, r, t, terminated), gamma, c)
        s = t
    return Q
"""
CASES = {
    "unlisted: a truncated step's future is the next start": ("q_learning", LEARNS_AFTER_RESET, []),
    "an odd gamma in the update": (
        "q_update",
        UPDATE.format("0.8613 * max(Q[s_next])"),
        ["fixed-gamma"],
    ),
    "gamma fixed at 1": ("q_update", UPDATE.format("1.0 * max(Q[s_next])"), ["no-discount"]),
    "an odd alpha in a loop": (
        "learn_from_trace",
        OWN_COPY.format(alpha="0.137", future="gamma * Q[t].max()"),
        ["fixed-alpha"],
    ),
    "a floor of 0 that leaves None": ("improve_policy", FLOOR.format(0), ["max-starts-at-zero"]),
    "an odd floor": ("improve_policy", FLOOR.format(-987654), ["finite-minus-infinity"]),
    "an odd number of sweeps": (
        "policy_value",
        SWEEPS.format("for _ in range(437): U = r + mdp.gamma * P @ U"),
        ["too-few-sweeps"],
    ),
    "a solve that is singular without gamma": (
        "policy_value",
        SWEEPS.format("U = np.linalg.solve(np.eye(len(U)) - P, r)"),
        ["no-discount"],
    ),
    "sweeps that never end without gamma": (
        "policy_value",
        SWEEPS.format("while np.abs(r + P @ U - U).max() > 1e-8: U = r + P @ U"),
        ["no-discount"],
    ),
    "two mistakes that only a gamma of 0 tells apart": (
        "policy_iteration",
        INLINE_IMPROVEMENT.format("mdp.R + U"),
        ["no-discount"],
    ),
    "a gamma near 1 in one step of a loop": (
        "policy_iteration",
        INLINE_IMPROVEMENT.format("mdp.R + 0.99 * U"),
        ["fixed-gamma"],
    ),
    "unlisted: gamma squared": ("q_update", UPDATE.format("gamma**2 * max(Q[s_next])"), []),
    "a loose threshold": (
        "policy_value",
        SWEEPS.format(
            "while np.abs(r + mdp.gamma * P @ U - U).max() > 0.01: U = r + mdp.gamma * P @ U"
        ),
        ["loose-tolerance"],
    ),
    "two at once": (
        "q_update",
        UPDATE.format("0.9 * Q[s_next][a]"),
        ["fixed-gamma", "same-action-bootstrap"],
    ),
}


@pytest.fixture(scope="module")
def public_reports(tmp_path_factory):
    """From a course with no solution in it, as students have it."""
    course = copy_course(tmp_path_factory.mktemp("course"))
    (course / "solution").rename(course / "elsewhere")
    edit(course / "assignments/mdp/assignment.yaml", "cpu_seconds: 3", "cpu_seconds: 1.5")
    assignment = load_assignment("mdp", course)

    def grade_all(grader):
        reports = {}
        for name, (function, code, _) in CASES.items():
            module = assignment.manifest.file_of(function).removesuffix(".py")
            folder = submission(tmp_path_factory.mktemp("code"), **{module: code})
            reports[name] = grader.grade(
                read_submission(folder, assignment), only=[function], trusted=True
            )
        return reports

    return with_grader(assignment, grade_all, hidden=False)


@pytest.mark.parametrize("name", CASES)
def test_the_handout_names(public_reports, name):
    failed = [row for row in public_reports[name].rows if not row.passed]
    assert failed
    assert all(row.mistakes == CASES[name][2] for row in failed)


def mistakes(run, function):
    return {id for row in run.rows(function) for id in row["extra_data"]["mistakes"]}


def test_two_mistakes_in_different_functions_are_both_named_and_charged_once(tmp_path):
    lagging = "def learning_rate(n, c):\n    return c / (c + n - 1)"
    run = grade_local(
        tmp_path, submission(tmp_path / "code", q_learning=ARGMAX + lagging), "--hidden"
    )
    assert mistakes(run, "q_update") == {"argmax-for-max"}
    assert mistakes(run, "learning_rate") == {"count-lags"}
    assert (
        run.score == 100 - 10 - 4 - 3 - 3
    )  # the two functions, and their callers' public Q checks
    assert "calls learning_rate and q_update" in run.rows("learn_from_trace")[0]["output"]


def test_a_callers_own_copy_of_the_mistake_is_charged(tmp_path):
    own_copy = OWN_COPY.format(alpha="c / (c + N[s, a])", future="gamma * Q[t].argmax()")
    run = grade_local(
        tmp_path, submission(tmp_path / "code", q_learning=ARGMAX + own_copy), "--hidden"
    )
    assert [row["score"] for row in run.rows("learn_from_trace")] == [0, 0]
    assert mistakes(run, "learn_from_trace") == {"argmax-for-max"}


def test_a_caller_with_a_mistake_of_its_own_is_charged(tmp_path):
    drops_a_step = (
        ARGMAX + "_whole = learn_from_trace\nlearn_from_trace = lambda t, *r: _whole(t[:-1], *r)"
    )
    run = grade_local(tmp_path, submission(tmp_path / "code", q_learning=drops_a_step), "--hidden")
    assert [row["score"] for row in run.rows("learn_from_trace")] == [0, 0]


def test_an_unrecognised_mistake_excuses_no_caller(tmp_path):
    code = submission(tmp_path / "code", q_learning=UPDATE.format("gamma * np.mean(Q[s_next])"))
    run = grade_local(tmp_path, code, "--hidden")
    assert [row["score"] for row in run.rows("learn_from_trace")] == [0, 0]
    assert "Passes on: terminated step" in run.output


def test_charging_once_can_be_switched_off(tmp_path):
    course = copy_course(tmp_path / "course")
    edit(course / "assignments/mdp/assignment.yaml", "charge_once: true", "charge_once: false")
    code = submission(tmp_path / "code", q_learning=ARGMAX)
    assert grade_local(tmp_path, code, "--hidden", cwd=course).score == 100 - 10 - 8 - 9


def test_one_function_alone_gets_the_score_and_the_pointer_of_a_whole_run(tmp_path):
    code = submission(tmp_path / "code", q_learning=ARGMAX)
    run = grade_local(tmp_path, code, "--hidden", "-q", "learn_from_trace")
    assert [row["score"] for row in run.results["tests"]] == [0, 5]
    assert "is in q_update" in run.output


def test_state_kept_between_calls_is_pointed_out(tmp_path):
    remembers = """
    def _start(n_states, n_actions, visits=np.zeros((9, 9))):
        return np.zeros((n_states, n_actions)), visits
    """
    run = grade(
        "local", submission(tmp_path, q_learning=remembers), "-q", "learn_from_trace", cwd=ROOT
    )
    assert "remember earlier calls" in run.output
