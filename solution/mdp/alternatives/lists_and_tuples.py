"""Answers in lists and tuples, with whole numbers held as floats."""

from policy_iteration import policy_iteration as right_policy_iteration
from policy_iteration import policy_value as right_policy_value
from q_learning import _learn, _start
from q_learning import epsilon_greedy as right_epsilon_greedy


def policy_value(mdp, policy):
    return tuple(right_policy_value(mdp, policy))


def policy_iteration(*arguments):
    U, policy = right_policy_iteration(*arguments)
    return [U.tolist(), [float(a) for a in policy]]


def epsilon_greedy(Q, s, epsilon, rng):
    return float(right_epsilon_greedy(Q, s, epsilon, rng))


def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s, _ = env.reset()
    for _ in range(steps):
        a = epsilon_greedy(Q, s, epsilon, rng)
        s_next, r, terminated, truncated, _ = env.step(a)
        _learn(Q, visits, (s, int(a), r, s_next, terminated), gamma, c)
        s = env.reset()[0] if terminated or truncated else s_next
    return Q.tolist()
