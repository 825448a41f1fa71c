"""Recognises the mistakes that no recorded answer can: those with a constant, or a crash.

Most work by a cure. They change each failing input so that one mistake can do no harm, and
change the answer back. If every case then passes, that mistake was the only one.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from autograder.checks import Suspect, as_array, as_pair, symptom, tolerance_for
from autograder.rl.episodes import generator
from autograder.rl.mdp import MDP
from autograder.rl.probes import explores_less_later
from autograder.rl.worlds import ScriptedWorld, SimulatedWorld

from .test_planning import could_have_stopped

PLANNERS = (
    "evaluation_sweep",
    "policy_value",
    "action_values",
    "improve_policy",
    "policy_iteration",
)
LEARNERS = ("q_update", "learn_from_trace", "q_learning")
RETURNS_PAIR = ("policy_iteration", "utilities_and_policy")
RETURNS_ACTIONS = ("improve_policy", "epsilon_greedy")
# The positions of the arguments that are measured in reward.
IN_REWARD = {
    "evaluation_sweep": (0, 2), "policy_value": (0,), "action_values": (0, 1),
    "improve_policy": (0, 2), "policy_iteration": (0, 2), "utilities_and_policy": (0,),
    "q_update": (0, 3), "epsilon_greedy": (0,), "learn_from_trace": (0,), "q_learning": (0,),
}  # fmt: skip


# First, because it can explain a hang, and a function that hangs is tried only once more.
@symptom(*PLANNERS)
def constant_discount_in_planning(evidence):
    """Right once P is scaled so that its constant does the work of the true discount."""

    def fits(constant):
        def cure(call, mdp, *rest):
            ratio = max(mdp.gamma, 1e-30) / constant  # a gamma of 0 would wipe out R
            return call(replace(mdp, P=mdp.P * ratio, R=mdp.R / ratio), *rest)

        return evidence.cured_by(cure, despite="switches-on-ties")  # scaling spoils exact ties

    if fits(1):
        return Suspect("no-discount")
    constant = round(_planning_discount(evidence, 0.123), 6)
    # Scaled for a constant that it does not have, a right loop would never settle.
    is_constant = abs(_planning_discount(evidence, 0.456) - constant) < 1e-5
    if is_constant and 0 < constant < 1 and fits(constant):
        return Suspect("fixed-gamma", constant)


def _planning_discount(evidence, gamma):
    """What a reward of 1 is worth one step early. State 0 leads to it by action 0."""

    def ask(instead):
        P, R = np.zeros((2, 3, 2, 3))
        P[0, 0, 1] = P[0, 1, 2] = P[1:, :, 2] = R[1, :, 2] = 1
        R[0, 1, 2] = instead
        policy, U = np.zeros(3, int), np.array([0.0, 1, 0])
        rest = {"policy_value": [policy], "action_values": [U], "policy_iteration": [policy]}
        mdp = MDP(P, R, gamma, np.array([False, False, True]))
        answer = evidence.call(mdp, *rest.get(evidence.function, [policy, U]))
        return as_array(answer[0] if evidence.function in RETURNS_PAIR else answer).flat[0]

    if evidence.function != "improve_policy":
        return float(ask(0))
    low, high = 0.0, 1.0  # it shows only a choice, so find the reward at which that turns
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (low, middle) if ask(middle) else (middle, high)
    return low


@symptom(*RETURNS_PAIR)
def swapped_pair(evidence):
    if evidence.cured_by(lambda call, *arguments: as_pair(call(*arguments), "")[::-1]):
        return Suspect("swapped-return")


@symptom("q_learning")
def pair_as_state(evidence):
    def forgiving(call, env, *rest):
        env = replace(env)
        env.forgives_unpacking = True
        return call(env, *rest)

    if evidence.cured_by(forgiving):
        return Suspect("reset-pair-as-state")


@symptom(*IN_REWARD)
def finite_floor(evidence):
    """Right once all values are small, though large positive ones were no trouble."""

    def shrunk(call, *arguments):
        rewards = np.concatenate([_rewards(arguments[i]) for i in _scaled(evidence, arguments)[:2]])
        assert -rewards.min() > max(0, rewards.max() / 100)
        factor = 2.0 ** -np.ceil(np.log2(20 * np.abs(rewards).max()))
        return _rescaled(evidence, call, arguments, factor)

    if evidence.cured_by(shrunk):
        return Suspect("finite-minus-infinity")


@symptom("improve_policy", "utilities_and_policy", "epsilon_greedy")
def zero_floor(evidence):
    """Right once each state's best value is just above 0, even with the others below.

    Code that only stumbles on a best value of exactly 0 has some other mistake.
    """

    def lifted(is_low, call, first, *rest):
        is_mdp = isinstance(first, MDP)
        values = evidence.reference.action_values(first, rest[1]) if is_mdp else first
        best = values.max(axis=1)
        lift = np.where(is_low(best, 0), 100 * tolerance_for(best) - best, 0)
        if is_mdp:
            return call(replace(first, R=first.R + lift[:, None, None]), *rest)
        answer = call(first + lift[:, None], *rest)
        if evidence.function == "epsilon_greedy":
            return answer
        return as_array(answer[0], lift.shape) - lift, answer[1]

    at_most_0, exactly_0 = partial(lifted, np.less_equal), partial(lifted, np.equal)
    if evidence.cured_by(at_most_0) and not evidence.cured_by(exactly_0):
        return Suspect("max-starts-at-zero")


@symptom(*set(IN_REWARD) - {*RETURNS_ACTIONS})
def whole_numbers(evidence):
    """Gives only whole numbers, and is right once all values are so large that it hardly shows."""

    def enlarged(call, *arguments):
        answer = call(*arguments)
        values = as_array(answer[0] if evidence.function in RETURNS_PAIR else answer)
        assert (values == values.round()).all()
        return _rescaled(evidence, call, arguments, 2.0**22)

    if evidence.cured_by(enlarged):
        return Suspect("integer-array")


@symptom("learning_rate", *LEARNERS)
def constant_in_learning(evidence):
    """Measures α and γ on two steps, and tries the reference with each in turn."""
    if evidence.function == "learning_rate":
        alpha, gamma = float(evidence.call(3, 1.7)), 0
    elif evidence.function == "q_update":
        alpha = evidence.call(np.zeros((2, 2)), 0, 0, 1.0, 1, False, 0.123, 0.123)
        gamma = (
            evidence.call(np.array([[0.0, 0], [1, 1]]), 0, 0, 0.0, 1, False, 0.123, 0.123) / alpha
        )
    else:
        if evidence.function == "q_learning":
            env = ScriptedWorld(3, 2, [1, 0], [(2, 1.0, True, False), (1, 0.0, False, False)])
            Q = evidence.call(env, 2, 0.123, 0.9, 1.7, np.random.default_rng(0))
        else:
            Q = evidence.call([(1, 0, 1.0, 2, True), (0, 0, 0.0, 1, False)], 3, 2, 0.123, 1.7)
        earlier, alpha, _ = as_array(Q, (3, 2)).sum(axis=1)
        gamma = earlier / alpha**2
    for mistake, constant in [("fixed-gamma", gamma), ("fixed-alpha", alpha)]:
        constant = round(float(constant), 6)
        if 0 < constant <= 1 and evidence.matches(mistake, constant):
            return Suspect(mistake, constant)


@symptom("q_learning")
def explores_in_target(evidence):
    """SARSA with a draw of its own: the target takes now one action's value, now the other's."""
    if evidence.calls_wrong:
        return None
    env = ScriptedWorld(3, 2, [1, 0], [(2, 1.0, True, False), (1, 0.0, False, False)])
    runs = [evidence.call(env, 2, 0.5, 1.0, 1.0, np.random.default_rng(i)) for i in range(24)]
    learned = {round(as_array(Q, (3, 2))[0].sum(), 4) for Q in runs}

    def greedily(call, env, steps, gamma, epsilon, *rest):
        return call(env, steps, gamma, 0.0, *rest)

    if learned == {0, 0.125} and evidence.cured_by(greedily, despite="never-explores"):
        return Suspect("on-policy-target")


@symptom("q_learning")
def fading_exploration(evidence):
    def watch(env, steps, epsilon):
        return evidence.watch(env, steps, 0.01, epsilon, 1.5, generator())

    if not evidence.calls_wrong and explores_less_later(watch):
        return Suspect("epsilon-decays")


@symptom("policy_iteration")
def floats_for_actions(evidence):
    """It raises as soon as it uses a policy that it hands back as floats."""
    P = np.ones((1, 2, 1))
    mdp, start = MDP(P, P * [[1], [2]], 0.5, np.zeros(1, bool)), np.zeros(1, int)

    def raises(*arguments):
        try:
            evidence.call(mdp, *arguments)
        except Exception as error:
            return "integer" in str(error)  # as numpy and lists both word it
        return False

    def gives_floats(*arguments):
        return np.asarray(evidence.call(mdp, *arguments)[1]).dtype.kind == "f"

    if raises(start, 1e-8, 2) and gives_floats(start, 1e-8, 1):
        return Suspect("float-policy")
    if raises(None, 1e-8, 1) and gives_floats(None, 1e-8, 0):
        return Suspect("float-start")


@symptom("policy_value")
def loose_stop(evidence):
    """It makes right sweeps, more where γ is larger, and stops while they still move U."""

    def last_change(gamma):
        count = _sweeps(evidence, gamma, 1.0)
        assert abs(count - round(count)) < 0.05
        return gamma ** (count - 1)

    change = last_change(0.9)
    if not 0.2 < last_change(0.8) / change < 5:
        return None

    def within_reach(call, mdp, policy):
        U = evidence.reference.policy_value(mdp, policy)
        scale = max(1, np.abs(U).max() / 5)  # its threshold may be relative, and U was 10 above
        got = as_array(call(mdp, policy), U.shape)
        assert could_have_stopped(got, U, mdp.gamma, 2 * change * scale)
        return U

    if change < 0.2 and evidence.cured_by(within_reach):
        return Suspect("loose-tolerance")


@symptom("policy_value")
def fixed_sweeps(evidence):
    """It makes as many sweeps whatever the MDP. n sweeps leave an error of γ^n at most."""
    count = round(_sweeps(evidence, 0.998, 1.0))
    if abs(_sweeps(evidence, 0.999, 1e3) - count) > 0.1 + count / 100:
        return None
    if count <= 2 and evidence.calls_wrong:
        return None  # a sweep that overwrites U makes a right loop see no change

    def within_reach(call, mdp, policy):
        U = evidence.reference.policy_value(mdp, policy)
        error = np.abs(as_array(call(mdp, policy), U.shape) - U)
        assert (error <= mdp.gamma**count * np.abs(U).max() + tolerance_for(U)).all()
        return U

    if count and evidence.cured_by(within_reach):
        return Suspect("too-few-sweeps", count)


@symptom("policy_iteration")
def own_start(evidence):
    """After one iteration U holds the rewards of the policy that it really started from."""
    if evidence.calls_wrong:
        return None
    if any(trial.check.name.endswith("test_convergence") for trial in evidence.failed):
        return None  # no start could make it end in the wrong place
    states, actions = 40, 4
    P = np.broadcast_to(np.eye(states)[:, None], (states, actions, states)).copy()
    mdp = MDP(P, P * (1 + np.arange(actions))[:, None], 0.5, np.zeros(states, bool))
    given = 1 + np.arange(states) % 2
    U = as_array(evidence.call(mdp, given, 1e-8, 1)[0], (states,))
    started = np.round(U - 1)
    is_a_policy = np.allclose(U - 1, started) and set(started) <= set(range(actions))
    if is_a_policy and np.mean(started == given) < 0.7 and started.min() < actions - 1:
        return Suspect("ignores-initial-policy")


def _sweeps(evidence, gamma, reward):
    """How many it made, read off its value for one state that pays for ever."""
    mdp = MDP(np.ones((1, 1, 1)), np.full((1, 1, 1), reward), gamma, np.zeros(1, bool))
    reached = as_array(evidence.call(mdp, np.zeros(1, int)), (1,))[0] * (1 - gamma) / reward
    assert 0 < reached < 1
    return np.log1p(-reached) / np.log(gamma)


def _scaled(evidence, arguments):
    return [i for i in IN_REWARD[evidence.function] if i < len(arguments)]


def _rescaled(evidence, call, arguments, factor):
    """The answer that it gives when reward is measured in other units."""
    scaled = _scaled(evidence, arguments)
    answer = call(*(_times(a, factor) if i in scaled else a for i, a in enumerate(arguments)))
    if evidence.function in RETURNS_PAIR:
        return as_array(answer[0]) / factor, answer[1]
    return answer if evidence.function in RETURNS_ACTIONS else as_array(answer) / factor


def _times(value, factor):
    if isinstance(value, MDP):
        return replace(value, R=value.R * factor)
    if isinstance(value, SimulatedWorld):
        return replace(value, mdp=_times(value.mdp, factor))
    if isinstance(value, ScriptedWorld):
        return replace(value, script=[(t, r * factor, *ends) for t, r, *ends in value.script])
    if isinstance(value, list):
        return [(s, a, r * factor, t, terminated) for s, a, r, t, terminated in value]
    return value * factor


def _rewards(value):
    if isinstance(value, SimulatedWorld | MDP):
        return getattr(value, "mdp", value).R.ravel()
    if isinstance(value, ScriptedWorld):
        return [step[1] for step in value.script]
    return [step[2] for step in value] if isinstance(value, list) else np.ravel(value)
