"""Model-written mistakes that show only on an unusual case, or only in a loop, lose points."""

import functools

import pytest
from support import ROOT, grade_local, submission

from autograder.course.layout import load_assignment
from autograder.engine.grader import with_grader
from autograder.engine.submission.submission import Submission
from autograder.engine.suite.solution import Solutions

EPSILONS = {
    "a default for an epsilon of 0": "epsilon or 0.1",
    "explores a share too much": "epsilon + epsilon / len(Q[s])",
    "explores while any value is 0": "epsilon if Q[s].all() else 1",
    "epsilon decays slowly": "epsilon * 0.9995**env.steps_taken",
}
LOOPS = [("control", "expected_sarsa"), ("control", "sarsa"), ("mdp", "q_learning")]

# The assignment, the function, and a change to its text.
MISTAKES = {
    **{
        f"{function}: {name}": (assignment, function, " s, epsilon, rng)", f" s, {new}, rng)")
        for assignment, function in LOOPS
        for name, new in EPSILONS.items()
    },
    "at most 1,000 sweeps": ("control", "plan_from_trace", "ends)))", "ends)), 1e-8, 1000)"),
    "untried actions are shunned": (
        "control", "plan_from_trace", "    ends =",
        "    tried = _tally(trace, n_states, n_actions)[0].any(axis=2)\n"
        "    R[~tried & tried.any(axis=1, keepdims=True)] = -1e6\n    ends =",
    ),
    "a walk of at most 1,000 steps": (
        "control", "average_return", "or truncated):", "or truncated or len(rewards) == 1000):",
    ),
    **{
        f"{function}: episodes of at most 1,000 steps": (
            assignment, function, "if terminated or truncated",
            "if terminated or truncated or env._episode_steps == 1000",
        )
        for assignment, function in [*LOOPS, ("control", "linear_q_learning")]
    },
    "a loop explores the other actions only": (
        "control", "linear_q_learning", "choose_action(features @ w, s, epsilon, rng)",
        "((features[s] @ w).argmax() + (rng.random() < epsilon) * "
        "rng.integers(1, len(features[s]))) % len(features[s])",
    ),
    "a greedy choice is random while any value is 0": (
        "mdp", "epsilon_greedy", "< epsilon", "< epsilon or not Q[s].all()",
    ),
    "an absorbing state is taken for terminal": (
        "mdp", "action_values", ".sum(axis=2)",
        ".sum(axis=2) * (np.einsum('sas->sa', mdp.P) < 1).any(axis=1, keepdims=True)",
    ),
    "a backup takes an absorbing state for terminal": (
        "control", "bellman_backup", ".max(axis=1)",
        ".max(axis=1) * (np.einsum('sas->sa', mdp.P) < 1).any(axis=1)",
    ),
    "a large guard on ties": ("mdp", "improve_policy", "> current", "> current + 1e-3"),
    "a best value of 0 is no value": (
        "mdp", "improve_policy", "values.max(axis=1) > current",
        "(values.max(axis=1) > current) & (values.max(axis=1) != 0)",
    ),
    "a policy of zeros is no policy": (
        "mdp", "policy_iteration", "if policy is None:", "if not np.any(policy):",
    ),
    "a policy that once held counts as holding": (
        "mdp", "policy_iteration", "if np.array_equal(policy, previous_policy) and",
        "if (held := _ and held or np.array_equal(policy, previous_policy)) and",
    ),
    "the first iteration is never the last": (
        "mdp", "policy_iteration", "if np.arr", "if _ and np.arr",
    ),
    "the first sweep is never the last": ("control", "value_iteration", "if not", "if _ and not"),
    "Q is rounded to read it": ("mdp", "utilities_and_policy", "Q.argmax", "Q.round(3).argmax"),
    "Q is rounded to choose": ("mdp", "epsilon_greedy", "Q[s].argmax", "Q[s].round(3).argmax"),
    "values are rounded": ("control", "action_probabilities", "values.arg", "values.round(3).arg"),
    "alpha has a floor": (
        "mdp", "learning_rate", "return c / (c + n)", "return max(c / (c + n), 1e-3)",
    ),
    "alpha has a cap": (
        "mdp", "learning_rate", "return c / (c + n)", "return min(c / (c + n), 0.99)",
    ),
    "visits are counted in a byte": ("mdp", "learn_from_trace", "dtype=int", "dtype=np.uint8"),
    "a step that changes nothing is not counted": (
        "mdp", "learn_from_trace", "        _learn(", "        (step[2] or Q.any()) and _learn(",
    ),
    "an unpaid action counts as untried": (
        "control", "estimate_model", "_shares(counts)", "_shares(counts * paid.any(2)[..., None])",
    ),
    "only the last 1,000 steps count": (
        "control", "estimate_model", "(trace, n", "(trace[-1000:], n",
    ),
    "an update's epsilon of 0 gets a default": (
        "control", "expected_sarsa_update", "], epsilon) @", "], epsilon or 0.1) @",
    ),
}  # fmt: skip


@functools.cache
def reports(name):
    assignment = load_assignment(name, ROOT)
    right = Solutions(assignment).sources

    def report(grader, function, old, new):
        module = assignment.manifest.file_of(function).removesuffix(".py")
        before, start, rest = right[module].partition(f"def {function}(")
        assert old in rest
        sent = Submission.of_sources(right | {module: before + start + rest.replace(old, new)})
        return grader.grade(sent, only=[function], trusted=True)

    own = {mistake: change for mistake, (a, *change) in MISTAKES.items() if a == name}
    return with_grader(assignment, lambda g: {m: report(g, *own[m]) for m in own}, hidden=True)


@pytest.mark.parametrize("mistake", MISTAKES)
def test_it_gives_a_wrong_answer(mistake):
    outcomes = {row.outcome for row in reports(MISTAKES[mistake][0])[mistake].rows}
    assert outcomes - {"passed"} == {"wrong"}


def test_a_known_mistake_in_a_loops_own_choice_is_named_in_public():
    rows = reports("control")["a loop explores the other actions only"].rows
    named = {id for row in rows if row.phase == "public" for id in row.mistakes}
    assert named == {"explores-only-non-greedy"}


def test_any_action_will_do_in_a_terminal_state(tmp_path):
    code = """
    greedy = improve_policy
    def improve_policy(mdp, policy, U):
        return np.where(mdp.terminal, ACTION, greedy(mdp, policy, U))
    """
    for action in ("0", "mdp.n_actions - 1"):
        sent = submission(tmp_path / "sent", policy_iteration=code.replace("ACTION", action))
        assert grade_local(tmp_path, sent, "--hidden").score == 100
