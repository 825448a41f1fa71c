# Model-written, to be hard to catch, by the model that wrote the domains. So it is not blind.
# Each wrong answer breaks the handout on some input within the ranges that the handout states.
assignment: control
wrong:
  a backup caps gamma: [[bellman_backup, "lookahead(mdp, U)", "(mdp.P * (mdp.R + min(mdp.gamma, 0.99) * U)).sum(2)"]]
  a backup gives gamma 0 a default: [[bellman_backup, "lookahead(mdp, U)", "(mdp.P * (mdp.R + (mdp.gamma or 0.9) * U)).sum(2)"]]
  a backup drops unlikely outcomes: [[bellman_backup, "lookahead(mdp, U)", "(mdp.P * (mdp.P > 1e-6) * (mdp.R + mdp.gamma * U)).sum(2)"]]
  a backup is squeezed: [[bellman_backup, ".max(axis=1)", ".squeeze().max(axis=-1)"]]
  a backup compares ten actions: [[bellman_backup, ".max(axis=1)", "[:, :10].max(axis=1)"]]
  a backup is clipped: [[bellman_backup, ".max(axis=1)", ".max(axis=1).clip(max=1e9)"]]
  a state with no rewards is terminal: [[bellman_backup, ".max(axis=1)", ".max(axis=1) * mdp.R.any(axis=(1, 2))"]]
  at most 500 iterations: [[value_iteration, "range(max_iterations)", "range(min(max_iterations, 500))"]]
  tol has a floor: [[value_iteration, "previous, tol)", "previous, max(tol, 1e-4))"]]
  tol has a cap: [[value_iteration, "previous, tol)", "previous, min(tol, 1))"]]
  the last state need not settle: [[value_iteration, "_is_moving(U, previous,", "_is_moving(U[:-1 if len(U) > 1 else 1], previous[:-1 if len(U) > 1 else 1],"]]
  the policy is read from rounded values: [[_greedy, ".argmax", ".round(2).argmax"]]
  the policy is read in half precision: [[_greedy, ".argmax", ".astype(np.float16).argmax"]]
  counts in a byte: [[_tally, "+= 1", "= (counts[s, a, s_next] + 1) % 256"]]
  rare outcomes are noise: [[estimate_model, "_shares(counts)", "_shares(counts * (counts > 0.005 * counts.sum(2, keepdims=True)))"]]
  shares are rounded: [[estimate_model, "_shares(counts)", "_shares(counts).round(3)"]]
  a guard in the divisor: [[estimate_model, "np.maximum(counts, 1)", "(counts + 1e-3)"]]
  an empty trace gives zeros: [[estimate_model, "_shares(counts)", "_shares(counts) * bool(trace)"]]
  repeated steps count once: [[estimate_model, "_tally(trace,", "_tally(set(trace),"]]
  only 2,000 steps are read: [[estimate_model, "_tally(trace,", "_tally(trace[:2000],"]]
  a plan gives gamma 0 a default: [[plan_from_trace, "R, gamma,", "R, gamma or 0.9,"]]
  a plan stops at 1e-3: [[plan_from_trace, "ends)))", "ends)), 1e-3)"]]
  epsilon has a floor in the probabilities: [[action_probabilities, "probabilities = np.full", "epsilon = max(epsilon, 0.001); probabilities = np.full"]]
  epsilon has a cap in the probabilities: [[action_probabilities, "probabilities = np.full", "epsilon = min(epsilon, 0.99); probabilities = np.full"]]
  probabilities are rounded: [[action_probabilities, "return probabilities", "return probabilities.round(3)"]]
  nearly the best shares the rest: [[action_probabilities, "probabilities[values.argmax()] += 1 - epsilon", "best = np.isclose(values, values.max(), rtol=1e-3); probabilities += best * (1 - epsilon) / best.sum()"]]
  action 0 next is no action: [[sarsa_update, "Q[s_next, a_next]", "Q[s_next, a_next or a]"]]
  alpha 0 gets a default: [[sarsa_update, "alpha, gamma)", "alpha or 0.1, gamma)"]]
  gamma is kept below 1: [[sarsa_update, "alpha, gamma)", "alpha, min(gamma, 0.999))"]]
  a terminated self-loop has a future: [[sarsa_update, "terminated, alpha, gamma)", "terminated and s != s_next, alpha, gamma)"]]
  a reward of 0 teaches nothing: [[expected_sarsa_update, "alpha, gamma)", "alpha * (r != 0), gamma)"]]
  a small epsilon is ignored: [[expected_sarsa_update, "], epsilon) @", "], epsilon * (epsilon > 0.01)) @"]]
  the expectation is clipped: [[expected_sarsa_update, "r, expected,", "r, min(expected, 1e6),"]]
  SARSA keeps gamma below 1: [[sarsa, "alpha, gamma)", "alpha, min(gamma, 0.99))"]]
  SARSA's alpha fades: [[sarsa, "alpha, gamma)", "alpha * 0.99999 ** (env.steps_taken - 1), gamma)"]]
  SARSA caps epsilon: [[sarsa, "s_next, epsilon, rng", "s_next, min(epsilon, 0.9), rng"]]
  SARSA clips rewards: [[sarsa, "a, r, s_next", "a, min(r, 1e6), s_next"]]
  Expected SARSA has a floor on alpha: [[expected_sarsa, "alpha, gamma, epsilon)", "max(alpha, 0.01), gamma, epsilon)"]]
  Expected SARSA explores ten actions: [[expected_sarsa, "choose_action(Q, s, epsilon, rng)", "int(rng.integers(min(10, Q.shape[1])) if rng.random() < epsilon else Q[s].argmax())"]]
  an episode ends after 2,000 steps: [[expected_sarsa, "or truncated else", "or truncated or env._episode_steps == 2000 else"]]
  long features are normalised: [[linear_update, "* features[s, a]", "* features[s, a] / max(1, np.linalg.norm(features[s, a]) / 20)"]]
  small features are skipped: [[linear_update, "* features[s, a]", "* features[s, a] * (np.abs(features[s, a]) > 1e-3)"]]
  weights decay a little: [[linear_update, "return w +", "return w * (1 - 5e-4 * alpha) +"]]
  features are squeezed: [[_error, "features[s_next] @ w", "features[s_next].squeeze() @ w"]]
  the linear learner clips its weights: [[linear_q_learning, "alpha, gamma)", "alpha, gamma).clip(max=1e9)"]]
  the linear learner gives gamma 0 a default: [[linear_q_learning, "alpha, gamma)", "alpha, gamma or 0.9)"]]
  at most 500 episodes: [[average_return, "range(episodes)", "range(min(episodes, 500))"]]
  a return of 0 is left out: [[average_return, "[sum(_play(env, Q, epsilon, rng)) for _ in range(episodes)]", "[x for _ in range(episodes) if (x := sum(_play(env, Q, epsilon, rng)))] or [0]"]]
  the mean is rounded: [[average_return, "range(episodes)]))", "range(episodes)]).round(2))"]]
  playing has a floor on epsilon: [[average_return, "Q, epsilon, rng", "Q, max(epsilon, 0.01), rng"]]
right:
  a backup by outcomes: |
    def bellman_backup(mdp, U):
        return np.array([
            max(sum(p * (r + mdp.gamma * U[t]) for p, t, r in mdp.outcomes(s, a)) for a in range(mdp.n_actions))
            for s in range(mdp.n_states)
        ])
  terminal states are skipped: [[bellman_backup, ".max(axis=1)", ".max(axis=1) * ~mdp.terminal"]]
  the Euclidean length: [[_is_moving, "np.abs(U - previous).max() >=", "np.linalg.norm(U - previous) >"]]
  running means: |
    def estimate_model(trace, n_states, n_actions):
        N, R = np.zeros((n_states, n_actions, n_states), int), np.zeros((n_states, n_actions, n_states))
        for s, a, r, t, _ in trace:
            N[s, a, t] += 1
            R[s, a, t] += (r - R[s, a, t]) / N[s, a, t]
        for s, a in np.argwhere(N.sum(2) == 0):
            N[s, a, s] = 1
        return N / N.sum(2, keepdims=True), R
  a plan with no terminal states: [[plan_from_trace, "np.isin(np.arange(n_states), ends)", "np.zeros(n_states, bool)"]]
  ties share evenly: |
    def action_probabilities(values, epsilon):
        best = np.equal(values, max(values))
        return epsilon / len(values) + (1 - epsilon) * best / best.sum()
  a weighted mean: [[_toward, "old + alpha * (target - old)", "(1 - alpha) * old + alpha * target"]]
  the mean and the maximum: [[expected_sarsa_update, "action_probabilities(Q[s_next], epsilon) @ Q[s_next]", "epsilon * Q[s_next].mean() + (1 - epsilon) * Q[s_next].max()"]]
  a draw from the probabilities: |
    def choose_action(Q, s, epsilon, rng):
        return rng.choice(len(Q[s]), p=action_probabilities(Q[s], epsilon))
  a linear update in loops: |
    def linear_update(w, features, s, a, r, s_next, terminated, alpha, gamma):
        def q(s, a):
            return sum(x * y for x, y in zip(w, features[s][a]))
        future = 0 if terminated else max(q(s_next, b) for b in range(len(features[s_next])))
        delta = r + gamma * future - q(s, a)
        return np.array([x + alpha * delta * y for x, y in zip(w, features[s][a])])
  one running total: |
    def average_return(env, Q, epsilon, episodes, rng):
        total = 0
        for _ in range(episodes):
            (s, _), over = env.reset(), False
            while not over:
                a = env.action_space.sample() if rng.random() < epsilon else np.argmax(Q[s])
                s, r, *ends, _ = env.step(a)
                total, over = total + r, any(ends)
        return total / episodes
  a random best action: [[choose_action, "Q[s].argmax()", "rng.choice(np.flatnonzero(Q[s] == Q[s].max()))"]]
