# Model-written and model-labelled, from the handout and the reference alone, to be hard to catch.
assignment: mdp
wrong:
  sweep skips states that look absorbing: |
    def evaluation_sweep(mdp: MDP, policy: np.ndarray, U: np.ndarray) -> np.ndarray:
        i = np.arange(mdp.n_states)
        absorbing = (mdp.P[i, :, i] == 1).all(axis=1)
        return np.where(absorbing, 0.0, action_values(mdp, U)[i, policy])
  sweep treats a nearly certain move as certain: |
    def evaluation_sweep(mdp, policy, U):
        out = np.zeros(mdp.n_states)
        for s, a in enumerate(policy):
            p, target = mdp.P[s, a], mdp.R[s, a] + mdp.gamma * U
            out[s] = target[p.argmax()] if np.isclose(p.max(), 1) else p @ target
        return out
  sweep in single precision: |
    def evaluation_sweep(mdp: MDP, policy: np.ndarray, U: np.ndarray) -> np.ndarray:
        i = np.arange(mdp.n_states)
        P, R = mdp.P[i, policy].astype(np.float32), mdp.R[i, policy].astype(np.float32)
        return (P * (R + mdp.gamma * U)).sum(axis=1)
  value capped at 1000 sweeps:
  - [policy_value, range(_MAX_SWEEPS), range(1000)]
  - [policy_value, 'raise ArithmeticError("the utilities do not settle: does the policy ever end an episode?")', return U]
  value stops relative to the largest utility:
  - [policy_value, < 1e-10, '< 1e-10 * max(1.0, np.abs(U).max())']
  value stops when the total settles:
  - [policy_value, np.abs(U - previous).max(), abs(U.sum() - previous.sum())]
  value stops when the change is uniform:
  - [policy_value, np.abs(U - previous).max(), np.ptp(U - previous)]
  value solved with a small ridge: |
    def policy_value(mdp, policy):
        i = np.arange(mdp.n_states)
        P, R = mdp.P[i, policy], mdp.R[i, policy]
        I = np.eye(mdp.n_states)
        return np.linalg.solve(I - mdp.gamma * P + 1e-5 * I, (P * R).sum(axis=1))
  lookahead drops tiny probabilities:
  - [action_values, (mdp.P * (mdp.R + mdp.gamma * U)).sum(axis=2), '(np.where(np.isclose(mdp.P, 0), 0, mdp.P) * (mdp.R + mdp.gamma * U)).sum(axis=2)']
  lookahead squeezed: |
    def action_values(mdp, U):
        v = np.squeeze(mdp.P @ np.reshape(U, (-1, 1)))
        r = np.squeeze((mdp.P * mdp.R).sum(axis=2))
        out = r + mdp.gamma * v
        return out.reshape(mdp.n_states, -1) if mdp.n_states > 1 else np.atleast_1d(out)
  improvement needs a margin scaled by the whole table:
  - [improve_policy, '> current,', '> current + 1e-9 * np.abs(values).max(),']
  improvement keeps the action only if first or last best: |
    def improve_policy(mdp: MDP, policy: np.ndarray, U: np.ndarray) -> np.ndarray:
        values = action_values(mdp, U)
        current = values[np.arange(mdp.n_states), policy]
        first = values.argmax(axis=1)
        last = mdp.n_actions - 1 - values[:, ::-1].argmax(axis=1)
        return np.where(last == policy, last, first)
  improvement compares values rounded to cents:
  - [improve_policy, 'values = action_values(mdp, U)', 'values = np.round(action_values(mdp, U), 2)']
  improvement forgets ties once any state changes:
  - [improve_policy, 'return np.where(values.max(axis=1) > current, values.argmax(axis=1), policy)', return values.argmax(axis=1) if (values.max(axis=1) > current).any() else policy]
  iteration remembers that U once settled: |
    def policy_iteration(
        mdp: MDP, policy: np.ndarray | None = None, tol: float = 1e-8, max_iterations: int = 10_000
    ) -> tuple[np.ndarray, np.ndarray]:
        if policy is None:
            policy = np.random.default_rng().integers(mdp.n_actions, size=mdp.n_states)
        U = np.zeros(mdp.n_states)
        settled = False
        for _ in range(max_iterations):
            previous_U, previous_policy = U, policy
            U, policy = _iterate(mdp, policy, U)
            settled = settled or _has_settled(U, previous_U, tol)
            if np.array_equal(policy, previous_policy) and settled:
                break
        return U, policy
  iteration never stops on its first pass:
  - [policy_iteration, for _ in range, for i in range]
  - [policy_iteration, if np.array_equal(, if i > 0 and np.array_equal(]
  iteration compares sums of policies:
  - [policy_iteration, 'np.array_equal(policy, previous_policy)', np.sum(policy) == np.sum(previous_policy)]
  iteration takes an all zero policy as missing:
  - [policy_iteration, 'if policy is None:', 'if policy is None or not np.any(policy):']
  utilities of a row ignore zero entries: |
    def utilities_and_policy(Q: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        policy = np.where(Q == 0, -np.inf, Q).argmax(axis=1)
        return Q[np.arange(len(Q)), policy], policy
  policy is the first action close to the best:
  - [utilities_and_policy, Q.argmax(axis=1), 'np.isclose(Q, Q.max(axis=1, keepdims=True), atol=1e-3).argmax(axis=1)']
  rate is capped just below one:
  - [learning_rate, return c / (c + n), 'return min(0.999, c / (c + n))']
  update clips a huge error:
  - [q_update, '(r + gamma * future - Q[s, a])', 'np.clip(r + gamma * future - Q[s, a], -1e12, 1e12)']
  update on a self loop applies the reward first: |
    def q_update(
        Q: np.ndarray,
        s: int,
        a: int,
        r: float,
        s_next: int,
        terminated: bool,
        alpha: float,
        gamma: float,
    ) -> float:
        Q = np.array(Q, dtype=float)
        Q[s, a] += alpha * (r - Q[s, a])
        future = 0.0 if terminated else Q[s_next].max()
        return float(Q[s, a] + alpha * gamma * future)
  exploring in whole percent:
  - [epsilon_greedy, rng.random() < epsilon, rng.integers(100) < int(epsilon * 100)]
  explores whenever the best value is zero:
  - [epsilon_greedy, rng.random() < epsilon, 'Q[s].max() == 0 or rng.random() < epsilon']
  greedy draws among close values:
  - [epsilon_greedy, 'int(Q[s].argmax())', 'int(rng.choice(np.flatnonzero(Q[s] >= Q[s].max() - 1e-3)))']
  trace counts keyed by joined digits: |
    def learn_from_trace(trace, n_states, n_actions, gamma, c):
        Q, seen = np.zeros((n_states, n_actions)), {}
        for s, a, r, t, done in trace:
            key = f"{s}{a}"
            seen[key] = seen.get(key, 0) + 1
            Q[s, a] = q_update(Q, s, a, r, t, done, learning_rate(seen[key], c), gamma)
        return Q
  trace remembers terminal states: |
    def learn_from_trace(
        trace: list[Step], n_states: int, n_actions: int, gamma: float, c: float
    ) -> np.ndarray:
        Q, visits = _start(n_states, n_actions)
        ends = set()
        for step in trace:
            if step[4]:
                ends.add(step[3])
            step = (*step[:4], step[3] in ends)
            _learn(Q, visits, step, gamma, c)
        return Q
  learner lets truncation override termination:
  - [q_learning, '(s, a, r, s_next, terminated)', '(s, a, r, s_next, terminated and not truncated)']
  learner resets after 1000 steps of an episode: |
    def q_learning(
        env: Any, steps: int, gamma: float, epsilon: float, c: float, rng: np.random.Generator
    ) -> np.ndarray:
        Q, visits = _start(env.observation_space.n, env.action_space.n)
        s, _ = env.reset()
        age = 0
        for _ in range(steps):
            a = epsilon_greedy(Q, s, epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            _learn(Q, visits, (s, a, r, s_next, terminated), gamma, c)
            age += 1
            s = s_next
            if terminated or truncated or age >= 1000:
                s, age = env.reset()[0], 0
        return Q
right:
  sweep and lookahead by rows and columns: |
    def evaluation_sweep(mdp, policy, U):
        rows = []
        for s in range(mdp.n_states):
            a = int(policy[s])
            rows.append(float(np.sum(mdp.P[s, a] * (mdp.R[s, a] + mdp.gamma * np.asarray(U)))))
        return np.array(rows)

    def action_values(mdp, U):
        table = np.empty((mdp.n_states, mdp.n_actions))
        for a in range(mdp.n_actions):
            table[:, a] = np.sum(mdp.P[:, a] * (mdp.R[:, a] + mdp.gamma * np.asarray(U)), axis=-1)
        return table
  value by doubling the horizon: |
    def policy_value(mdp, policy):
        M = np.array([mdp.P[s, a] for s, a in enumerate(policy)], dtype=float)
        total = np.array([mdp.P[s, a] @ mdp.R[s, a] for s, a in enumerate(policy)], dtype=float)
        M = M * mdp.gamma
        for _ in range(18):
            total = total + M @ total
            M = M @ M
        return dict(enumerate(total.tolist()))
  improvement takes the last best: |
    def improve_policy(mdp, policy, U):
        chosen = []
        for row, old in zip(np.asarray(action_values(mdp, U)).tolist(), policy):
            top = max(row)
            chosen.append(int(old) if row[old] == top else [a for a, v in enumerate(row) if v == top][-1])
        return np.array(chosen)
  iteration with the sum norm: |
    def policy_iteration(mdp, policy=None, tol=1e-8, max_iterations=10_000):
        import random
        if policy is None:
            policy = [random.randrange(mdp.n_actions) for _ in range(mdp.n_states)]
        pi, U, left = np.array(policy), np.zeros(mdp.n_states), max_iterations
        while True:
            V = np.array(evaluation_sweep(mdp, pi.copy(), U.copy()))
            better = np.array(improve_policy(mdp, pi.copy(), V.copy()))
            left -= 1
            if left == 0 or (list(better) == list(pi) and sum(abs(V - U)) <= tol):
                return V.tolist(), better.tolist()
            pi, U = better, V
  read off by sorting: |
    def utilities_and_policy(Q):
        best = [sorted((float(v), a) for a, v in enumerate(row))[-1] for row in Q]
        return tuple(v for v, _ in best), tuple(a for _, a in best)

    def learning_rate(n, c):
        return 1.0 / (1.0 + n / c)
  update as a blend in place: |
    def q_update(Q, s, a, r, s_next, terminated, alpha, gamma):
        target = float(r)
        if not terminated:
            target += gamma * max(Q[s_next])
        Q[s][a] = (1 - alpha) * Q[s][a] + alpha * target
        return Q[s][a]
  exploring by weights with shared ties: |
    def epsilon_greedy(Q, s, epsilon, rng):
        import random
        row = [float(v) for v in Q[s]]
        top = max(row)
        weights = [epsilon / len(row) + ((1 - epsilon) / row.count(top) if v == top else 0.0) for v in row]
        return random.choices(range(len(row)), weights)[0]
  learners on lists: |
    def _teach(table, seen, s, a, r, t, done, gamma, c):
        seen[s, a] = seen.get((s, a), 0) + 1
        target = r if done else r + gamma * max(table[t])
        table[s][a] += c / (c + seen[s, a]) * (target - table[s][a])

    def learn_from_trace(trace, n_states, n_actions, gamma, c):
        table, seen = [[0.0] * n_actions for _ in range(n_states)], {}
        for step in trace:
            _teach(table, seen, *step, gamma, c)
        return table

    def q_learning(env, steps, gamma, epsilon, c, rng):
        A = int(env.action_space.n)
        table, seen = [[0.0] * A for _ in range(env.observation_space.n)], {}
        while steps > 0:
            s, over = env.reset()[0], False
            while steps > 0 and not over:
                top = max(table[s])
                pool = range(A) if rng.random() < epsilon else [b for b in range(A) if table[s][b] == top]
                a = pool[int(rng.integers(len(pool)))]
                t, r, done, cut, _ = env.step(a)
                _teach(table, seen, s, a, r, t, done, gamma, c)
                s, over, steps = t, done or cut, steps - 1
        return table
