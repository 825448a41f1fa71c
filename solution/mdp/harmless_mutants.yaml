# Mutants that keep full marks under `grade verify --mutants`, and break no rule of the handout.
format: 1
mutants:
  - function: policy_value
    before: U = np.zeros(mdp.n_states)
    after: [U = np.ones(mdp.n_states)]
    reason: With γ below 1 the sweeps reach the same U from any start, and any method is allowed.
  - function: policy_value
    before: "if np.abs(U - previous).max() < 1e-10:"
    after:
      - "if np.abs(U - previous).max() <= 1e-10:"
      - "if np.abs(U - previous).max() < 2e-10:"
      - "if np.abs(U - previous).mean() < 1e-10:"
    reason: Each stops far inside the tolerance.
  - function: policy_value
    before: 'raise ArithmeticError("the utilities do not settle: does the policy ever end an episode?")'
    after: [pass]
    reason: No graded case reaches this line, since all have γ well below 1.
  - function: policy_iteration
    before: "mdp: MDP, policy: np.ndarray | None = None, tol: float = 1e-8, max_iterations: int = 10_000"
    after:
      - "mdp: MDP, policy: np.ndarray | None = None, tol: float = 2e-08, max_iterations: int = 10_000"
      - "mdp: MDP, policy: np.ndarray | None = None, tol: float = 1e-8, max_iterations: int = 10001"
    reason: A default this close moves no answer by anything near the tolerance.
  - function: _has_settled
    before: return bool(np.abs(U - previous).max() < tol)
    after: [return bool(np.abs(U - previous).max() <= tol)]
    reason: The handout allows either.
  - function: epsilon_greedy
    before: "if rng.random() < epsilon:"
    after: ["if rng.random() <= epsilon:"]
    reason: The two differ once in 2^53 draws.
