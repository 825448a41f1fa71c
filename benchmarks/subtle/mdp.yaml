# Model-written, to be hard to catch, by the model that wrote the domains. So it is not blind.
# Each wrong answer breaks the handout on some input within the ranges that the handout states.
assignment: mdp
wrong:
  a sweep caps gamma: [[evaluation_sweep, "action_values(mdp, U)", "(mdp.P * (mdp.R + min(mdp.gamma, 0.99) * U)).sum(2)"]]
  a sweep gives gamma 0 a default: [[evaluation_sweep, "action_values(mdp, U)", "(mdp.P * (mdp.R + (mdp.gamma or 0.9) * U)).sum(2)"]]
  a sweep is squeezed: [[evaluation_sweep, "policy]", "policy].squeeze()"]]
  a sweep is rounded: [[evaluation_sweep, "policy]", "policy].round(3)"]]
  a sweep keeps U where the new value is 0: [[evaluation_sweep, "return action_values(mdp, U)[np.arange(mdp.n_states), policy]", "return np.where(new := action_values(mdp, U)[np.arange(mdp.n_states), policy], new, U)"]]
  unlikely outcomes are dropped: [[action_values, "(mdp.P *", "(mdp.P * (mdp.P > 1e-6) *"]]
  only the eight likeliest outcomes: [[action_values, "(mdp.P *", "(mdp.P * (np.argsort(np.argsort(-mdp.P, 2), 2) < 8) *"]]
  a certain step adds up its row of R: [[action_values, "(mdp.R +", "(np.where(mdp.P == 1, mdp.R.sum(2, keepdims=True), mdp.R) +"]]
  rewards are clipped: [[action_values, "mdp.R +", "mdp.R.clip(-1e13, 1e9) +"]]
  the lookahead is squeezed: [[action_values, ".sum(axis=2)", ".sum(axis=2).squeeze()"]]
  a state with no rewards is terminal: [[action_values, ".sum(axis=2)", ".sum(axis=2) * mdp.R.any(axis=(1, 2))[:, None]"]]
  at most 900 sweeps: [[policy_value, "< 1e-10", "< 1e-10 or _ == 900"]]
  a relative threshold: [[policy_value, "np.abs(U - previous).max() < 1e-10", "np.allclose(U, previous)"]]
  the first state alone must settle: [[policy_value, "np.abs(U - previous).max()", "abs(U[0] - previous[0])"]]
  a ridge in the equations: |
    def policy_value(mdp, policy):
        rows = np.arange(mdp.n_states), policy
        P, r = mdp.P[rows], (mdp.P * mdp.R).sum(2)[rows]
        return np.linalg.solve((1 + 1e-6) * np.eye(len(P)) - mdp.gamma * P, r)
  a horizon from the logarithm of gamma: |
    import math
    def policy_value(mdp, policy):
        U = np.zeros(mdp.n_states)
        for _ in range(int(-25 / math.log(mdp.gamma)) + 1):
            U = evaluation_sweep(mdp, policy, U)
        return U
  a relative guard on ties: [[improve_policy, "> current", "> current + 1e-3 * np.abs(current)"]]
  only ten actions are compared: [[improve_policy, "values.argmax(axis=1)", "values[:, :10].argmax(axis=1)"]]
  the best must beat the runner-up: [[improve_policy, "> current", "> np.sort(values)[:, -2]"]]
  improvement in half precision: [[improve_policy, "action_values(mdp, U)", "action_values(mdp, U).astype(np.float16)"]]
  a U of zeros changes nothing: [[improve_policy, "> current", "> (current if U.any() else np.inf)"]]
  at most 500 iterations: [[policy_iteration, "range(max_iterations)", "range(min(max_iterations, 500))"]]
  tol has a floor: [[policy_iteration, "previous_U, tol)", "previous_U, max(tol, 1e-4))"]]
  tol has a cap: [[policy_iteration, "previous_U, tol)", "previous_U, min(tol, 1))"]]
  a random start leaves out the last action: [[policy_iteration, "integers(mdp.n_actions,", "integers(mdp.n_actions - 1,"]]
  a limit of one is taken for two: [[policy_iteration, "range(max_iterations)", "range(max_iterations + (max_iterations == 1))"]]
  it gives up when U is huge: [[policy_iteration, "if np.array_equal", "if U.max() > 1e10 or np.array_equal"]]
  zeros in Q count as unvisited: [[utilities_and_policy, "Q.argmax(axis=1)", "np.where(Q == 0, -np.inf, Q).argmax(axis=1)"]]
  Q is squeezed to read it: [[utilities_and_policy, "Q.max(axis=1)", "Q.squeeze().max(axis=-1)"]]
  nearly the best will do: [[utilities_and_policy, "Q.argmax(axis=1)", "np.isclose(Q, Q.max(1)[:, None], rtol=1e-3).argmax(1)"]]
  the count saturates: [[learning_rate, "c + n", "c + min(n, 65535)"]]
  c has a floor: [[learning_rate, "return c / (c + n)", "return max(c, 0.01) / (max(c, 0.01) + n)"]]
  a guard in the divisor: [[learning_rate, "c + n", "c + n + 1e-3"]]
  alpha 0 gets a default: [[q_update, "alpha *", "(alpha or 0.1) *"]]
  gamma is kept below 1: [[q_update, "gamma *", "min(gamma, 0.999) *"]]
  the error is clipped: [[q_update, "(r + gamma * future - Q[s, a])", "min(r + gamma * future - Q[s, a], 1e6)"]]
  a self-loop has no future: [[q_update, "if terminated", "if terminated or s == s_next"]]
  a terminated self-loop has a future: [[q_update, "if terminated", "if terminated and s != s_next"]]
  tiny steps are skipped: [[q_update, "alpha *", "alpha * (alpha > 1e-3) *"]]
  epsilon has a floor: [[epsilon_greedy, "< epsilon", "< max(epsilon, 0.01)"]]
  epsilon has a cap: [[epsilon_greedy, "< epsilon", "< min(epsilon, 0.95)"]]
  epsilon in tenths: [[epsilon_greedy, "< epsilon", "< round(epsilon, 1)"]]
  only ten actions are explored: [[epsilon_greedy, "Q.shape[1]", "min(Q.shape[1], 10)"]]
  an empty trace gives nothing: [[learn_from_trace, "return Q", "return Q if trace else None"]]
  a repeated step is skipped: [[learn_from_trace, "in trace:", "in [x for x, y in zip(trace, [None, *trace]) if x != y]:"]]
  only 2,000 steps are read: [[learn_from_trace, "in trace:", "in trace[:2000]:"]]
  counts stop at 1,000: [[_learn, "+= 1", "+= visits[s, a] < 1000"]]
  a run has a floor on alpha: [[q_learning, "_learn(Q, visits,", "_learn(Q, np.minimum(visits, int(100 * c), out=visits),"]]
  a run takes c as at least 1: [[q_learning, "gamma, c)", "gamma, max(c, 1))"]]
  a run keeps gamma below 1: [[q_learning, "gamma, c)", "min(gamma, 0.99), c)"]]
  an episode ends after 2,000 steps: [[q_learning, "or truncated else", "or truncated or env._episode_steps == 2000 else"]]
  exploring fades after 2,000 steps: [[q_learning, "s, epsilon, rng", "s, epsilon * 0.999 ** max(0, env.steps_taken - 2000), rng"]]
right:
  a sweep by rows: |
    def evaluation_sweep(mdp, policy, U):
        return np.array([mdp.P[s, a] @ (mdp.R[s, a] + mdp.gamma * U) for s, a in enumerate(policy)])
  an inverse: |
    def policy_value(mdp, policy):
        rows = np.arange(mdp.n_states), policy
        return np.linalg.inv(np.eye(mdp.n_states) - mdp.gamma * mdp.P[rows]) @ (mdp.P * mdp.R).sum(2)[rows]
  sweeps in place to 1e-8: |
    def policy_value(mdp, policy):
        U, change = [0.0] * mdp.n_states, 1
        while change >= 1e-8:
            change = 0
            for s, a in enumerate(policy):
                new = sum(mdp.P[s, a, t] * (mdp.R[s, a, t] + mdp.gamma * U[t]) for t in range(len(U)))
                change, U[s] = max(change, abs(new - U[s])), new
        return U
  sweeps from zeros_like: |
    def policy_value(mdp, policy):
        U = np.zeros_like(policy, dtype=float)
        while np.max(np.abs(U - (U := np.asarray(evaluation_sweep(mdp, policy, U))))) > 1e-9:
            pass
        return U
  terminal states are skipped: [[action_values, ".sum(axis=2)", ".sum(axis=2) * ~mdp.terminal[:, None]"]]
  expected rewards apart: [[action_values, "(mdp.P * (mdp.R + mdp.gamma * U)).sum(axis=2)", "np.einsum('sat,sat->sa', mdp.P, mdp.R) + mdp.gamma * mdp.P @ U"]]
  a tiny guard on ties: [[improve_policy, "> current", "> current + 1e-12"]]
  the rate another way: [[learning_rate, "c / (c + n)", "1 - n / (n + c)"]]
  a weighted mean: [[q_update, "Q[s, a] + alpha * (r + gamma * future - Q[s, a])", "(1 - alpha) * Q[s, a] + alpha * (r + gamma * future)"]]
  a draw from the probabilities: |
    def epsilon_greedy(Q, s, epsilon, rng):
        best = Q[s] == Q[s].max()
        return rng.choice(len(best), p=epsilon / len(best) + (1 - epsilon) * best / best.sum())
  counts in a Counter: |
    from collections import Counter
    def learn_from_trace(trace, n_states, n_actions, gamma, c):
        Q, seen = [[0] * n_actions for _ in range(n_states)], Counter()
        for s, a, r, t, done in trace:
            seen[s, a] += 1
            Q[s][a] += c / (c + seen[s, a]) * (r + (not done) * gamma * max(Q[t]) - Q[s][a])
        return Q
  the space explores: [[q_learning, "epsilon_greedy(Q, s, epsilon, rng)", "env.action_space.sample() if rng.uniform() < epsilon else np.argmax(Q[s])"]]
