# Model-written and model-labelled, from the handout and the reference alone, to be hard to catch.
assignment: control
wrong:
  backup starts its maximum at minus 1e12:
  - [bellman_backup, .max(axis=1), '.max(axis=1, initial=-1e12)']
  backup skips actions that stay put for nothing: |
    def bellman_backup(mdp: MDP, U: np.ndarray) -> np.ndarray:
        i = np.arange(mdp.n_states)
        idle = (mdp.P[i, :, i] == 1) & (mdp.R[i, :, i] == 0)
        idle[idle.all(axis=1)] = False
        return np.where(idle, -np.inf, lookahead(mdp, U)).max(axis=1)
  backup drops tiny probabilities:
  - [bellman_backup, 'lookahead(mdp, U)', '(np.where(mdp.P > 1e-8, mdp.P, 0) * (mdp.R + mdp.gamma * U)).sum(axis=2)']
  iteration never stops on its first pass:
  - [value_iteration, for _ in range, for i in range]
  - [value_iteration, if not _is_moving, if i > 0 and not _is_moving]
  policy from the old U only on convergence:
  - [value_iteration, break, 'return U, _greedy(mdp, previous)']
  iteration floors tol by the largest utility:
  - [value_iteration, 'not _is_moving(U, previous, tol)', 'np.abs(U - previous).max() < max(tol, 1e-13 * np.abs(U).max())']
  policy from rounded lookaheads:
  - [value_iteration, '_greedy(mdp, U)', 'lookahead(mdp, U).round(2).argmax(axis=1)']
  model averages only paying steps: |
    def estimate_model(
        trace: list[Step], n_states: int, n_actions: int
    ) -> tuple[np.ndarray, np.ndarray]:
        counts, paid = _tally(trace, n_states, n_actions)
        paying, _ = _tally([x for x in trace if x[2] != 0], n_states, n_actions)
        return _shares(counts), paid / np.maximum(paying, 1)
  model averages distinct rewards: |
    def estimate_model(
        trace: list[Step], n_states: int, n_actions: int
    ) -> tuple[np.ndarray, np.ndarray]:
        counts, paid = _tally(trace, n_states, n_actions)
        kinds, paid = _tally(list({tuple(x) for x in trace}), n_states, n_actions)
        return _shares(counts), paid / np.maximum(kinds, 1)
  model counts in bytes: |
    def estimate_model(
        trace: list[Step], n_states: int, n_actions: int
    ) -> tuple[np.ndarray, np.ndarray]:
        counts, paid = _tally(trace, n_states, n_actions)
        counts = counts.astype(int).astype(np.uint8).astype(float)
        return _shares(counts), paid / np.maximum(counts, 1)
  model rounds its shares:
  - [estimate_model, _shares(counts), _shares(counts).round(3)]
  plan capped at 1000 iterations:
  - [plan_from_trace, 'value_iteration(MDP(P, R, gamma, np.isin(np.arange(n_states), ends)))', 'value_iteration(MDP(P, R, gamma, np.isin(np.arange(n_states), ends)), max_iterations=1000)']
  plan with a loose tolerance:
  - [plan_from_trace, 'value_iteration(MDP(P, R, gamma, np.isin(np.arange(n_states), ends)))', 'value_iteration(MDP(P, R, gamma, np.isin(np.arange(n_states), ends)), tol=1e-5)']
  plan takes the last state of the trace as terminal: |
    def plan_from_trace(
        trace: list[Step], n_states: int, n_actions: int, gamma: float
    ) -> tuple[np.ndarray, np.ndarray]:
        P, R = estimate_model(trace, n_states, n_actions)
        ends = [s_next for *_, s_next, terminated in trace if terminated]
        if trace:
            last = trace[-1][3]
            P[last], R[last] = 0, 0
            P[last, :, last] = 1
            ends.append(last)
        return value_iteration(MDP(P, R, gamma, np.isin(np.arange(n_states), ends)))
  probabilities shared among close values: |
    def action_probabilities(values: np.ndarray, epsilon: float) -> np.ndarray:
        probabilities = np.full(len(values), epsilon / len(values))
        best = np.isclose(values, values.max(), atol=1e-3)
        probabilities[best] += (1 - epsilon) / best.sum()
        return probabilities
  probabilities floored for safety: |
    def action_probabilities(values: np.ndarray, epsilon: float) -> np.ndarray:
        probabilities = np.full(len(values), epsilon / len(values))
        probabilities[values.argmax()] += 1 - epsilon
        probabilities = np.maximum(probabilities, 1e-9)
        return probabilities / probabilities.sum()
  sarsa update skips an error that looks small: |
    def sarsa_update(
        Q: np.ndarray,
        s: int,
        a: int,
        r: float,
        s_next: int,
        a_next: int,
        terminated: bool,
        alpha: float,
        gamma: float,
    ) -> float:
        if np.isclose(Q[s, a], r + gamma * Q[s_next, a_next]):
            return float(Q[s, a])
        return _toward(Q[s, a], r, Q[s_next, a_next], terminated, alpha, gamma)
  sarsa update takes a repeated pair as the end:
  - [sarsa_update, 'terminated, alpha, gamma)', 'terminated or (s, a) == (s_next, a_next), alpha, gamma)']
  expected update leaves all tied actions out of the rest: |
    def expected_sarsa_update(
        Q: np.ndarray,
        s: int,
        a: int,
        r: float,
        s_next: int,
        terminated: bool,
        alpha: float,
        gamma: float,
        epsilon: float,
    ) -> float:
        row = Q[s_next]
        top, share = row.max(), epsilon / len(row)
        expected = (1 - epsilon + share) * top + share * row[row < top].sum()
        return _toward(Q[s, a], r, expected, terminated, alpha, gamma)
  sarsa keeps its action when reset lands on the same state: |
    def sarsa(
        env: Any, steps: int, gamma: float, epsilon: float, alpha: float, rng: np.random.Generator
    ) -> np.ndarray:
        Q = _zeros(env)
        s, _ = env.reset()
        a = choose_action(Q, s, epsilon, rng)
        for _ in range(steps):
            s_next, r, terminated, truncated, _ = env.step(a)
            a_next = choose_action(Q, s_next, epsilon, rng)
            Q[s, a] = sarsa_update(Q, s, a, r, s_next, a_next, terminated, alpha, gamma)
            s, a = s_next, a_next
            if terminated or truncated:
                s, _ = env.reset()
                if s != s_next:
                    a = choose_action(Q, s, epsilon, rng)
        return Q
  sarsa chooses again after a self loop:
  - [sarsa, 's, a = s_next, a_next', 's, a = s_next, (choose_action(Q, s, epsilon, rng) if s_next == s else a_next)']
  sarsa uses the expectation at a truncation: |
    def sarsa(
        env: Any, steps: int, gamma: float, epsilon: float, alpha: float, rng: np.random.Generator
    ) -> np.ndarray:
        Q = _zeros(env)
        s, _ = env.reset()
        a = choose_action(Q, s, epsilon, rng)
        for _ in range(steps):
            s_next, r, terminated, truncated, _ = env.step(a)
            a_next = choose_action(Q, s_next, epsilon, rng)
            if truncated:
                Q[s, a] = expected_sarsa_update(Q, s, a, r, s_next, terminated, alpha, gamma, epsilon)
            else:
                Q[s, a] = sarsa_update(Q, s, a, r, s_next, a_next, terminated, alpha, gamma)
            s, a = s_next, a_next
            if terminated or truncated:
                s, _ = env.reset()
                a = choose_action(Q, s, epsilon, rng)
        return Q
  expected sarsa acts on a policy fixed for each episode: |
    def expected_sarsa(
        env: Any, steps: int, gamma: float, epsilon: float, alpha: float, rng: np.random.Generator
    ) -> np.ndarray:
        Q = _zeros(env)
        s, _ = env.reset()
        frozen = Q.copy()
        for _ in range(steps):
            a = choose_action(frozen, s, epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            Q[s, a] = expected_sarsa_update(Q, s, a, r, s_next, terminated, alpha, gamma, epsilon)
            s = env.reset()[0] if terminated or truncated else s_next
            if terminated or truncated:
                frozen = Q.copy()
        return Q
  expected sarsa lets truncation override termination:
  - [expected_sarsa, 's_next, terminated, alpha', 's_next, terminated and not truncated, alpha']
  linear update ignores next actions with no features: |
    def linear_update(
        w: np.ndarray,
        features: np.ndarray,
        s: int,
        a: int,
        r: float,
        s_next: int,
        terminated: bool,
        alpha: float,
        gamma: float,
    ) -> np.ndarray:
        values = [phi @ w for phi in features[s_next] if phi.any()]
        target = r if terminated else r + gamma * max(values, default=0.0)
        return w + alpha * (target - features[s, a] @ w) * features[s, a]
  linear learner chooses before it updates: |
    def linear_q_learning(
        env: Any,
        features: np.ndarray,
        steps: int,
        gamma: float,
        epsilon: float,
        alpha: float,
        rng: np.random.Generator,
    ) -> np.ndarray:
        w = np.zeros(features.shape[2])
        s, _ = env.reset()
        old = w
        for _ in range(steps):
            a = choose_action(features @ old, s, epsilon, rng)
            old = w
            s_next, r, terminated, truncated, _ = env.step(a)
            w = linear_update(w, features, s, a, r, s_next, terminated, alpha, gamma)
            s = env.reset()[0] if terminated or truncated else s_next
            if terminated or truncated:
                old = w
        return w
  return gives up after 2000 steps: |
    def average_return(env, Q, epsilon, episodes, rng):
        total = 0.0
        for _ in range(episodes):
            s, _ = env.reset()
            for _ in range(2000):
                a = int(rng.integers(len(Q[s])) if rng.random() < epsilon else np.argmax(Q[s]))
                s, r, terminated, truncated, _ = env.step(a)
                total += r
                if terminated or truncated:
                    break
        return total / episodes
  return explores with one draw a state an episode: |
    def average_return(env, Q, epsilon, episodes, rng):
        total = 0.0
        S, A = np.shape(Q)
        for _ in range(episodes):
            policy = np.where(rng.random(S) < epsilon, rng.integers(A, size=S), np.argmax(Q, axis=1))
            s, over = env.reset()[0], False
            while not over:
                s, r, terminated, truncated, _ = env.step(int(policy[s]))
                total += r
                over = terminated or truncated
        return total / episodes
  puzzle answer off the grid of tenths:
  - [far_the_long_way, '0.9, 0.3, 0.0', '0.9, 0.3, -0.04']
  counterexample gives the optimal value:
  - [counterexample, '"value": [10, 20]', '"value": [18, 20]']
right:
  backup by state: |
    def bellman_backup(mdp, U):
        ahead = mdp.gamma * np.asarray(U, dtype=float)
        return np.array([max((p * (r + ahead)).sum(axis=1).tolist()) for p, r in zip(mdp.P, mdp.R)])
  iteration with the euclidean norm and last best: |
    def value_iteration(mdp, tol=1e-8, max_iterations=10_000):
        import math
        U, i = np.zeros(mdp.n_states), 0
        while True:
            V = np.array(bellman_backup(mdp, U.copy()))
            i += 1
            if i >= max_iterations or math.dist(U, V) <= tol:
                break
            U = V
        table = (mdp.P * (mdp.R + mdp.gamma * V)).sum(axis=2).tolist()
        return V.tolist(), [max(zip(row, range(len(row))))[1] for row in table]
  model from grouped rewards: |
    def estimate_model(trace, n_states, n_actions):
        import math
        groups = {}
        for s, a, r, t, _ in trace:
            groups.setdefault((s, a), {}).setdefault(t, []).append(r)
        P, R = np.zeros((n_states, n_actions, n_states)), np.zeros((n_states, n_actions, n_states))
        for s in range(n_states):
            for a in range(n_actions):
                outcomes = groups.get((s, a), {s: [0.0]})
                n = sum(map(len, outcomes.values()))
                for t, paid in outcomes.items():
                    P[s, a, t], R[s, a, t] = len(paid) / n, math.fsum(paid) / len(paid)
        return P, R
  probabilities shared among exact ties: |
    def action_probabilities(values, epsilon):
        row = [float(v) for v in values]
        top = max(row)
        return np.array([epsilon / len(row) + ((1 - epsilon) / row.count(top) if v == top else 0.0) for v in row])
  sarsa by episode: |
    def sarsa(env, steps, gamma, epsilon, alpha, rng):
        import random
        A = int(env.action_space.n)
        Q = [[0.0] * A for _ in range(env.observation_space.n)]
        def pick(s):
            if random.random() < epsilon:
                return random.randrange(A)
            return random.choice([b for b in range(A) if Q[s][b] == max(Q[s])])
        while steps:
            s = env.reset()[0]
            a = pick(s)
            while steps:
                t, r, done, cut, _ = env.step(a)
                steps -= 1
                b = None if done else pick(t)
                Q[s][a] += alpha * ((r if done else r + gamma * Q[t][b]) - Q[s][a])
                if done or cut:
                    break
                s, a = t, b
        return Q
  expected sarsa chooses before its update: |
    def expected_sarsa(env, steps, gamma, epsilon, alpha, rng):
        A = int(env.action_space.n)
        Q = [[0.0] * A for _ in range(env.observation_space.n)]
        def pick(s):
            return int(rng.integers(A)) if rng.random() < epsilon else max(zip(Q[s], range(A)))[1]
        s = None
        for _ in range(steps):
            if s is None:
                s = env.reset()[0]
                a = pick(s)
            t, r, done, cut, _ = env.step(a)
            b = pick(t)
            future = 0.0 if done else (1 - epsilon) * max(Q[t]) + epsilon * sum(Q[t]) / A
            Q[s][a] += alpha * (r + gamma * future - Q[s][a])
            s, a = (None, None) if done or cut else (t, b)
        return Q
  linear update by loops: |
    def linear_update(w, features, s, a, r, s_next, terminated, alpha, gamma):
        def q(phi):
            return sum(float(x) * float(y) for x, y in zip(w, phi))
        target = r if terminated else r + gamma * max(map(q, features[s_next]))
        step = alpha * (target - q(features[s][a]))
        return np.array([x + step * y for x, y in zip(w, features[s][a])])
  return as a running total: |
    def average_return(env, Q, epsilon, episodes, rng):
        import math
        rows = np.asarray(Q).tolist()
        best = [[a for a, v in enumerate(row) if v == max(row)] for row in rows]
        paid, played, s = [], 0, None
        while played < episodes:
            if s is None:
                s = env.reset()[0]
            pool = best[s] if rng.random() >= epsilon else range(len(rows[s]))
            s, r, done, cut, _ = env.step(pool[int(rng.random() * len(pool))])
            paid.append(r)
            if done or cut:
                played, s = played + 1, None
        return math.fsum(paid) / episodes
