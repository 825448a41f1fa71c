"""A whole model-written solution in numpy, whose learners are one class and one loop."""

import numpy as np

from autograder.rl.mdp import MDP


def action_table(mdp, U):
    return np.sum(mdp.P * mdp.R, axis=-1) + mdp.gamma * mdp.P @ U


def bellman_backup(mdp, U):
    U[:] = np.where(mdp.terminal, 0, np.amax(action_table(mdp, U), 1))
    return U


def value_iteration(mdp, tol=1e-8, max_iterations=10_000):
    U = np.zeros(len(mdp.P))
    for _ in range(max_iterations):
        old = U.copy()
        if np.allclose(bellman_backup(mdp, U), old, rtol=0, atol=tol):
            break
    return np.stack([U, np.argmax(action_table(mdp, U), 1)])


def estimate_model(trace, n_states, n_actions):
    N, R = np.zeros((2, n_states, n_actions, n_states))
    for s, a, r, t, _ in trace:
        N[s, a, t] += 1
        R[s, a, t] += (r - R[s, a, t]) / N[s, a, t]
    states, actions = np.nonzero(N.sum(-1) == 0)
    N[states, actions, states] = 1
    return np.stack([N / N.sum(-1, keepdims=True), R])


def plan_from_trace(trace, n_states, n_actions, gamma):
    model = MDP(*estimate_model(trace, n_states, n_actions), gamma, np.zeros(n_states, bool))
    return value_iteration(model)


def action_probabilities(values, epsilon):
    greedy = np.isclose(values, np.max(values), rtol=1e-12, atol=0)
    return np.ones_like(values) * epsilon / values.size + greedy / greedy.sum() * (1 - epsilon)


def sarsa_update(Q, s, a, r, s_next, a_next, terminated, alpha, gamma):
    Q[s, a] += alpha * (r + (not terminated) * gamma * Q[s_next, a_next] - Q[s, a])
    return Q[s, a]


def expected_sarsa_update(Q, s, a, r, s_next, terminated, alpha, gamma, epsilon):
    value = np.average(Q[s_next], weights=action_probabilities(Q[s_next], epsilon))
    Q[s, a] += alpha * (r + (not terminated) * gamma * value - Q[s, a])
    return Q[s, a]


def linear_update(w, features, s, a, r, s_next, terminated, alpha, gamma):
    Q = np.einsum("sad,d->sa", features, w)
    w -= alpha * features[s, a] * (Q[s, a] - r - (not terminated) * gamma * Q[s_next].max())
    return w


class Agent:
    def __init__(self, env, values, epsilon, rng):
        self.env, self.values, self.epsilon, self.rng = env, values, epsilon, rng

    def act(self, s):
        if self.rng.uniform() < self.epsilon:
            return self.env.action_space.sample()
        return self.rng.choice(np.flatnonzero(action_probabilities(self.values(s), 0)))

    def episode(self, steps, learn):
        s, _ = self.env.reset(seed=0)
        a, rewards = self.act(s), []
        while len(rewards) < steps:
            s_next, r, terminated, truncated, _ = self.env.step(a)
            rewards.append(r)
            a_next = self.act(s_next)
            learn(s, a, r, s_next, a_next, terminated)
            if terminated or truncated:
                break
            s, a = s_next, a_next
        return rewards

    def train(self, steps, learn):
        while steps > 0:
            steps -= len(self.episode(steps, learn))


def sarsa(env, steps, gamma, epsilon, alpha, rng):
    Q = np.zeros([env.observation_space.n, env.action_space.n])
    Agent(env, lambda s: Q[s], epsilon, rng).train(
        steps, lambda *x: sarsa_update(Q, *x, alpha, gamma)
    )
    return Q


def expected_sarsa(env, steps, gamma, epsilon, alpha, rng):
    Q = np.zeros([env.observation_space.n, env.action_space.n])

    def learn(*x):
        expected_sarsa_update(Q, *x[:4], x[5], alpha, gamma, epsilon)

    Agent(env, lambda s: Q[s], epsilon, rng).train(steps, learn)
    return Q


def linear_q_learning(env, features, steps, gamma, epsilon, alpha, rng):
    w = np.zeros_like(features[0, 0])

    def learn(*x):
        linear_update(w, features, *x[:4], x[5], alpha, gamma)

    Agent(env, lambda s: features[s].dot(w), epsilon, rng).train(steps, learn)
    return w


def average_return(env, Q, epsilon, episodes, rng):
    agent = Agent(env, lambda s: Q[s], epsilon, rng)
    return np.mean([np.sum(agent.episode(np.inf, lambda *_: None)) for _ in range(episodes)])


def near_by_the_edge():
    return np.array([5, 0, -30]) * 0.1


def near_the_long_way():
    return [0.4, 0.1, -0.5]


def far_by_the_edge():
    return [0.8, 0.0, -1.0]


def far_the_long_way():
    return [0.8, 0.3, 0.0]


def never_leaves():
    return [0.9, 0.0, 1.5]


def counterexample():
    """A small gain now leads into a state that costs for ever, which one sweep underrates."""
    P, R = np.zeros((2, 3, 2, 3))
    P[0, 0, 2] = P[0, 1, 1] = P[1, :, 1] = P[2, :, 2] = 1
    R[0, 0], R[0, 1], R[1] = -1, 0.5, -1
    gamma, policy = 0.8, np.array([1, 0, 0])
    rewards = (P * R).sum(-1)[range(3), policy]
    value = np.linalg.solve(np.eye(3) - gamma * P[range(3), policy], rewards)
    parts = P, R, gamma, [policy, policy], [rewards], value
    return dict(zip(["P", "R", "gamma", "policies", "utilities", "value"], parts, strict=True))
