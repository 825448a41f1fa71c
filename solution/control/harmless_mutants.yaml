# What survives `grade verify -a control --mutants`, and why each is still a right answer.
format: 1
mutants:
  - function: value_iteration
    before: 'mdp: MDP, tol: float = 1e-8, max_iterations: int = 10_000'
    after:
      - 'mdp: MDP, tol: float = 2e-08, max_iterations: int = 10_000'
      - 'mdp: MDP, tol: float = 1e-8, max_iterations: int = 10001'
    reason: No case can tell these defaults from the given ones, nor could a student.
  - function: _is_moving
    before: 'return bool(np.abs(U - previous).max() >= tol)'
    after:
      - 'return bool(np.abs(U - previous).max() > tol)'
    reason: Either comparison is accepted, and no case has a change of exactly tol.
  - function: _shares
    before: 'return np.where(tries > 0, counts / np.maximum(tries, 1), staying)'
    after:
      - 'return np.where(tries > 0, counts / np.maximum(tries, 0), staying)'
    reason: The 0 / 0 falls where np.where takes the other branch.
  - function: choose_action
    before: 'return int(rng.integers(len(Q[s])) if rng.random() < epsilon else Q[s].argmax())'
    after:
      - 'return int(rng.integers(len(Q[s])) if rng.random() <= epsilon else Q[s].argmax())'
      - 'return int(rng.integers(len(Q[0])) if rng.random() < epsilon else Q[s].argmax())'
    reason: All rows of Q are as long, and a draw is all but never exactly epsilon.
  - function: near_the_long_way
    before: 'return 0.4, 0.2, -1.0'
    after:
      - 'return 0.4, 0.2, -2.0'
    reason: The puzzle has many answers, and this is another.
  - function: far_by_the_edge
    before: 'return 0.9, 0.0, -0.1'
    after:
      - 'return 0.9, 0.0, 0.1'
      - 'return 0.9, 0.0, -1.1'
      - 'return 0.9, 0.0, -0.2'
    reason: The puzzle has many answers, and this is another.
  - function: far_the_long_way
    before: 'return 0.9, 0.3, 0.0'
    after:
      - 'return 0.9, 0.3, 1.0'
    reason: The puzzle has many answers, and this is another.
  - function: never_leaves
    before: 'return 0.9, 0.0, 2.0'
    after:
      - 'return 0.9, 0.0, 3.0'
    reason: The puzzle has many answers, and this is another.
  - function: counterexample
    before: '"R": [[[1, 0], [0, 0]], [[0, 2], [0, 2]]],'
    after:
      - '"R": [[[1, 1], [0, 0]], [[0, 2], [0, 2]]],'
      - '"R": [[[1, -1], [0, 0]], [[0, 2], [0, 2]]],'
      - '"R": [[[1, 0], [1, 0]], [[0, 2], [0, 2]]],'
      - '"R": [[[1, 0], [-1, 0]], [[0, 2], [0, 2]]],'
      - '"R": [[[1, 0], [0, -1]], [[0, 2], [0, 2]]],'
      - '"R": [[[1, 0], [0, 0]], [[1, 2], [0, 2]]],'
      - '"R": [[[1, 0], [0, 0]], [[-1, 2], [0, 2]]],'
      - '"R": [[[1, 0], [0, 0]], [[0, 2], [1, 2]]],'
      - '"R": [[[1, 0], [0, 0]], [[0, 2], [-1, 2]]],'
      - '"R": [[[1, 0], [0, 0]], [[0, 2], [0, 1]]],'
    reason: Each changes a reward that has probability 0, or leaves the working true.
