"""A whole model-written solution in lists and dicts, with no numpy and its own randomness."""

import random
from collections import defaultdict
from types import SimpleNamespace


def worth(mdp, U, s, a):
    total = 0
    for t in range(mdp.n_states):
        total += mdp.P[s][a][t] * (mdp.R[s][a][t] + mdp.gamma * U[t])
    return total


def bellman_backup(mdp, U):
    return [max(worth(mdp, U, s, a) for a in range(mdp.n_actions)) for s in range(mdp.n_states)]


def value_iteration(mdp, tol=1e-8, max_iterations=10_000):
    U, i, moved = [0] * mdp.n_states, 0, float("inf")
    while i < max_iterations and moved >= tol:
        new = bellman_backup(mdp, U)
        moved, U, i = max(abs(x - y) for x, y in zip(new, U, strict=True)), new, i + 1
    ranked = [[(worth(mdp, U, s, a), a) for a in range(mdp.n_actions)] for s in range(len(U))]
    return U, {s: max(pairs)[1] for s, pairs in enumerate(ranked)}


def estimate_model(trace, S, A):
    seen = defaultdict(lambda: defaultdict(list))
    for s, a, r, t, _ in trace:
        seen[s, a][t].append(r)
    P, R = ([[[0] * S for _ in range(A)] for _ in range(S)] for _ in "PR")
    for s in range(S):
        for a in range(A):
            P[s][a][s] = int((s, a) not in seen)
            for t, rewards in seen[s, a].items():
                P[s][a][t] = len(rewards) / sum(map(len, seen[s, a].values()))
                R[s][a][t] = sum(rewards) / len(rewards)
    return P, R


def plan_from_trace(trace, S, A, gamma):
    P, R = estimate_model(trace, S, A)
    return value_iteration(SimpleNamespace(P=P, R=R, gamma=gamma, n_states=S, n_actions=A))


def action_probabilities(values, epsilon):
    lucky = random.choice([a for a, value in enumerate(values) if value == max(values)])
    return [epsilon / len(values) + (1 - epsilon) * (a == lucky) for a in range(len(values))]


def draw(values, epsilon):
    return random.choices(range(len(values)), action_probabilities(values, epsilon))[0]


def dot(xs, ys):
    return sum(x * y for x, y in zip(xs, ys, strict=True))


def sarsa_update(Q, s, a, r, t, b, done, alpha, gamma):
    return (1 - alpha) * Q[s][a] + alpha * (r if done else r + gamma * Q[t][b])


def expected_sarsa_update(Q, s, a, r, t, done, alpha, gamma, epsilon):
    chances = action_probabilities(Q[t], epsilon)
    return dot(
        chances, [sarsa_update(Q, s, a, r, t, b, done, alpha, gamma) for b in range(len(Q[t]))]
    )


def table(env):
    return [[0.0] * env.action_space.n for _ in range(env.observation_space.n)]


def sarsa(env, steps, gamma, epsilon, alpha, rng):
    Q, s, a = table(env), None, None
    for _ in range(steps):
        if s is None:
            s = env.reset()[0]
            a = draw(Q[s], epsilon)
        t, r, done, cut, _ = env.step(a)
        b = None if done else draw(Q[t], epsilon)
        Q[s][a] = sarsa_update(Q, s, a, r, t, b, done, alpha, gamma)
        s, a = (None, None) if done or cut else (t, b)
    return Q


def experience(env, values_in, epsilon):
    while True:
        s, done, cut = env.reset()[0], False, False
        while not (done or cut):
            a = draw(values_in(s), epsilon)
            t, r, done, cut, _ = env.step(a)
            yield (s, a, r, t, done), done or cut
            s = t


def expected_sarsa(env, steps, gamma, epsilon, alpha, rng):
    Q = table(env)
    stream = experience(env, Q.__getitem__, epsilon)
    for _ in range(steps):
        step, _ = next(stream)
        Q[step[0]][step[1]] = expected_sarsa_update(Q, *step, alpha, gamma, epsilon)
    return Q


def linear_update(w, features, s, a, r, t, done, alpha, gamma):
    delta = r - dot(w, features[s][a])
    if not done:
        delta += gamma * max(dot(w, phi) for phi in features[t])
    return tuple(x + alpha * delta * f for x, f in zip(w, features[s][a], strict=True))


def linear_q_learning(env, features, steps, gamma, epsilon, alpha, rng):
    features = features.tolist()
    w = [0] * len(features[0][0])
    stream = experience(env, lambda s: [dot(w, phi) for phi in features[s]], epsilon)
    for _ in range(steps):
        w = linear_update(w, features, *next(stream)[0], alpha, gamma)
    return w


def average_return(env, Q, epsilon, episodes, rng):
    mean, left = 0, episodes
    for step, over in experience(env, Q.tolist().__getitem__, epsilon):
        mean, left = mean + step[2] / episodes, left - over
        if not left:
            return mean


def near_by_the_edge():
    return 0.1, 0, 0


def near_the_long_way():
    return 0.3, 0.1, -0.1


def far_by_the_edge():
    return 0.9, 0, 0


def far_the_long_way():
    return 0.9, 0.2, 0.1


def never_leaves():
    return 0.9, 0.1, 3


def counterexample():
    """Take 10 and leave, or walk two steps to 100. The last state is terminal."""
    following = [[3, 1], [2, 2], [3, 3], [3, 3]]
    paid = [[10, 0], [0, 0], [100, 100], [0, 0]]
    return {
        "P": [[[int(t == u) for u in range(4)] for t in row] for row in following],
        "R": [[[r] * 4 for r in row] for row in paid],
        "gamma": 0.99,
        "policies": [(0, 1, 0, 1)] * 2,
        "utilities": [[10, 0, 100, 0]],
        "value": [10, 99, 100, 0],
    }
