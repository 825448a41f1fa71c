format: 1
title: Value iteration, SARSA and function approximation

files:
  planning.py: [bellman_backup, value_iteration, estimate_model, plan_from_trace]
  sarsa.py: [action_probabilities, sarsa_update, expected_sarsa_update, sarsa, expected_sarsa]
  linear.py: [linear_update, linear_q_learning]
  cliff.py: [average_return]
  puzzles.py:
    [near_by_the_edge, near_the_long_way, far_by_the_edge, far_the_long_way, never_leaves, counterexample]

points: {public: 40, hidden: 60}
packages: [numpy]
limits: {cpu_seconds: 3, memory_mb: 400}
charge_once: true

# Each set is drawn by the function of its name in recipes.py. The listed cases teach, smallest
# first. From a `domain`, `grade regen` adds the fewest that catch what those miss, and README.md
# states its ranges. The puzzles have no cases: their rules are in public/test_puzzles.py.
cases:
  backups:
    - {kind: tiny, family: random, states: 2, actions: 3, gamma: [0.61, 0.69], count: 2}
    - {kind: all rewards negative, family: random, states: 3, actions: 2, gamma: [0.71, 0.78], rewards: [-6, -1]}
    - {kind: hugely negative rewards, family: random, states: 3, actions: 4, gamma: [0.41, 0.48], rewards: [-9e11, -1e11]}
    - {kind: grid, family: grid, slip: [0.14, 0.36], living: [-0.3, -0.05], gamma: [0.91, 0.94]}
    - {kind: states that only look terminal, family: random, states: 3, actions: 2, gamma: [0.61, 0.69], rewards: [-6, -1], absorbing: true}
    - domain:
        <<: &mdps
          <<: &sizes {states: [1, 30], actions: [1, 12]}
          family: random
          gamma: {usual: [0.31, 0.89], gamma 0: 0, gamma near 1: 0.993}
          rewards: &values
            usual: [-5, 5]
            small negative numbers: [-0.09, -0.01]
            huge numbers: [1e11, 9e11]
            hugely negative numbers: [-9e11, -1e11]
            all zeros: 0
          outcomes: {usual: 2, no chance: 1, many outcomes: 30}
          rare: {usual: 0, outcomes of one in a billion: 1e-9}
          terminals: {usual: 0, a terminal state: 1}
          unreachable: {usual: 0, rewards where P is 0: 50}
        utilities: {usual: null, U all zeros: 0, U far from R: [-9e6, 9e6]}
  first_sweeps:
    - {kind: one iteration, iterations: 1, family: random, states: 3, actions: 2, gamma: [0.81, 0.84]}
    - {kind: two iterations, iterations: 2, family: random, states: 4, actions: 3, gamma: [0.71, 0.78]}
    - {kind: all rewards negative, iterations: 3, family: random, states: 6, actions: 3, gamma: [0.86, 0.89], rewards: [-6, -1]}
    - domain: {<<: *mdps, iterations: 3}
    - domain: {family: random, states: 2, actions: 2, gamma: 0.993, iterations: {usual: 5, hundreds of iterations: 600}}
  solvable:
    - {kind: tiny, family: random, states: 2, actions: 3, gamma: [0.61, 0.69], rewards: [1, 6]}
    - {kind: all rewards negative, family: random, states: 4, actions: 3, gamma: [0.52, 0.58], rewards: [-6, -1]}
    - {kind: hugely negative rewards, family: random, states: 3, actions: 4, gamma: [0.31, 0.39], rewards: [-9e11, -1e11]}
    - {kind: cliff, family: cliff, slip: [0.04, 0.16], fall: [-60, -30], gamma: [0.81, 0.84]}
    - {kind: long chain, family: chain, states: 14, gamma: [0.86, 0.89]}
  far_sighted:
    - {kind: gamma near 1, family: random, states: 2, actions: 2, gamma: 0.96, rewards: [1, 6]}
  loose_tol:
    - {kind: loose tol, tol: 0.3, family: random, states: 2, actions: 3, gamma: [0.61, 0.69], rewards: [1, 6]}
    - {kind: loose tol, tol: 0.05, family: random, states: 3, actions: 2, gamma: [0.52, 0.58], rewards: [-6, -1]}
    - {kind: loose tol, tol: 0.8, family: random, states: 2, actions: 2, gamma: [0.86, 0.89], rewards: [1, 6]}
    - {kind: settled at once, tol: 30, at_once: true, family: random, states: 4, actions: 3, gamma: [0.81, 0.84]}
    - domain:
        family: random
        states: {usual: 7, one state: 1}
        actions: {usual: 3, one action: 1}
        gamma: 0.7
        tol: {usual: 0.02, tol 0.001: 0.001}
        rewards: {usual: [-5, 5], small rewards: [-0.5, 0.5], large rewards: [100, 900]}
  logs:
    - {kind: six steps, steps: 6, states: 2, actions: 1, episode_limit: 9}
    - {kind: actions never tried, steps: 8, states: 3, actions: 2, episode_limit: 9, untried: true}
    - {kind: terminated episodes, steps: 12, states: 3, actions: 2, terminals: 1, episode_limit: 20}
    - {kind: truncated episodes, steps: 30, states: 4, actions: 3, episode_limit: 3, untried: true}
    - {kind: all rewards negative, steps: 60, states: 3, actions: 2, terminals: 1, episode_limit: 8, rewards: [-6, -2]}
    - {kind: every tried action costs, steps: 9, states: 2, actions: 5, episode_limit: 9, untried: true, rewards: [-6, -2]}
    - {kind: gamma near 1, steps: 7, states: 2, actions: 1, episode_limit: 9, rewards: [2, 6], gamma: 0.993}
    - {kind: no reward at first, steps: 16, unpaid: 13, states: 2, actions: 2, episode_limit: 20}
    - {kind: thousands of visits, steps: 2400, states: 2, actions: 1, episode_limit: 50, rare: 0.002}
    - domain:
        steps: {usual: 20, no steps: 0, one step: 1}
        states: {usual: 3, one state: 1, many states: 30}
        actions: {usual: 2, one action: 1, many actions: 12}
        gamma: {usual: [0.31, 0.49], gamma 0: 0}
        rewards: *values
        noise: {usual: 1, no noise: 0}
        unseen: {usual: 0, states never reached: 2}
        terminals: {usual: 0, a terminal state: 1}
        episode_limit: 9
  rows:
    - {kind: three actions, actions: 3, best: 1, epsilon: [0.22, 0.38]}
    - {kind: two actions, actions: 2, best: 0, epsilon: [0.62, 0.78]}
    - {kind: all values negative, actions: 4, best: 3, epsilon: [0.12, 0.18], values: [-0.9, -0.1]}
    - {kind: hugely negative values, actions: 3, best: 2, epsilon: [0.12, 0.38], values: [-9e11, -1e11]}
    - {kind: tied best actions, actions: 5, best: [1, 3], epsilon: [0.31, 0.38]}
    - {kind: a best value of 0 by a narrow lead, actions: 3, best: 1, epsilon: [0.22, 0.38], narrow: true}
    - domain: {actions: [1, 12], best: {usual: -1, the first action best: 0}, epsilon: [0, 1.0], values: *values}
  updates:
    - {kind: ordinary step, states: 2, actions: 3, count: 2}
    - {kind: terminated step, states: 2, actions: 3, terminated: true, count: 2}
    - {kind: all values negative, states: 3, actions: 4, values: [-0.9, -0.1]}
    - {kind: hugely negative values, states: 4, actions: 3, values: [-9e11, -1e11]}
    - {kind: tied best actions, states: 3, actions: 5, tied: true}
    - {kind: the same state and action again, states: 2, actions: 3, self_loop: true, same_action: true}
    - {kind: a value of 0 among others, states: 2, actions: 3, values: [1, 6], untried: true}
    - domain:
        <<: &steps
          <<: *sizes
          values: *values
          alpha: [0, 1.0]
          gamma: [0, 1.0]
          reward: {usual: null, no reward: 0, a huge reward: [1e6, 9e6]}
          self_loop: {usual: false, self-loop: true}
          terminated: {usual: false, terminated step: true}
        epsilon: [0, 1.0]
        a_next: {usual: null, the first action next: 0, the last action next: -1}
      count: 120
  weights:
    - {kind: ordinary step, states: 2, actions: 3, size: 2, count: 2}
    - {kind: terminated step, states: 3, actions: 2, size: 3, terminated: true}
    - {kind: all values negative, states: 2, actions: 3, size: 2, values: [-3, -0.5], features: [0.1, 2]}
    - {kind: hugely negative values, states: 2, actions: 3, size: 2, values: [-9e11, -1e11], features: [0.1, 2]}
    - {kind: as many features as actions, states: 4, actions: 4, size: 4}
    - {kind: a best value of 0, states: 2, actions: 3, size: 2, values: [-3, -0.5], features: [0.1, 2], blank: true}
    - domain:
        <<: *steps
        size: {usual: 3, one feature: 1, many features: 48}
        features: {usual: [-2, 2], small features: [0.0001, 0.0009], large features: [-100, 100]}
      count: 120
  # A path lists the states in turn. T ends an episode by termination, X by truncation.
  scripts:
    - {kind: one episode, path: 0 1 0 1 2 T}
    - {kind: terminated episodes, path: 0 1 0 T 1 0 1 T 0 1 T}
    - {kind: truncated episodes, path: 0 0 0 0 0 X 1 0 X}
    - {kind: terminated and truncated at once, path: 0 0 1 0 TX 1 1 0 T}
    - {kind: all rewards negative, path: 0 0 0 0 1 0, rewards: [-0.9, -0.1]}
    - {kind: hugely negative rewards, path: 0 0 0 0 0 X 1 0 T, rewards: [-9e11, -1e11]}
    - {kind: three actions, path: 1 1 0 1 0, actions: 3, states: 2}
    - domain:
        steps: {usual: 4, one step: 1}
        states: {usual: 2, one state: 1, many states: 30}
        actions: 2
        runs: 2
        rewards: {usual: [-5, 5], huge rewards: [1e11, 9e11], small rewards: [0.001, 0.009]}
        endings: {usual: ["", "", "", "", T, X]}
        gamma: {usual: 0.83, gamma 0: 0.0, gamma 1: 1.0}
        alpha: {usual: 0.37, alpha 0: 0.0, alpha 1: 1.0}
        epsilon: {usual: 0.77, epsilon 0: 0.0, epsilon 1: 1.0}
        size: {usual: 2, one feature: 1}
        features: {usual: [0.1, 1], large features of either sign: [-3, 3]}
  corridors:
    - {kind: mostly exploring, actions: 3, epsilon: [0.81, 0.84], steps: 800, ending: terminated}
    - {kind: all rewards negative, actions: 4, epsilon: [0.16, 0.24], steps: 400, ending: truncated, best_pays: -2}
    - {kind: epsilon 0, actions: 9, epsilon: 0, steps: 200, ending: terminated, count: 2}
    - {kind: epsilon 1, actions: 12, epsilon: 1, steps: 1400, ending: terminated}
    # At 1/2, an inverted epsilon is the same. At 2/3, exploring only the others is all chance.
    - {kind: long run, actions: 3, epsilon: [0.56, 0.58], steps: 2400, ending: terminated}
  walks:
    - {kind: greedy on the edge, learner: q_learning, epsilon: 0, episodes: 2, episode_limit: 20}
    - {kind: truncated episodes, learner: expected_sarsa, epsilon: 0, episodes: 3, episode_limit: 4}
    - {kind: exploring on the edge, learner: q_learning, epsilon: [0.22, 0.28], episodes: 50, episode_limit: 12}
    - {kind: exploring the safe way, learner: expected_sarsa, epsilon: [0.72, 0.78], episodes: 120, episode_limit: 6}
    - {kind: one long episode, learner: q_learning, shuns_the_goal: true, epsilon: 0, episodes: 1, episode_limit: 2400}
  tours:
    - domain:
        episodes: {usual: 5, one episode: 1, many episodes: 600}
        steps: {usual: 2, episodes of one step: 1}
        states: {usual: 3, one state: 1, many states: 30}
        actions: {usual: 3, many actions: 12}
        rewards: *values
        values: {usual: [-5, 5], hugely negative values: [-9e11, -1e11]}
        epsilon: {usual: 0, epsilon 1: 1}
        ending: {usual: T, truncated episodes: X, terminated and truncated at once: TX}
      count: 40

hidden_cases:
  # Never truncated, so that all of SARSA's choices but the last can be seen.
  whole_episodes:
    - {kind: short episodes, steps: 250, epsilon: [0.62, 0.78], family: random, states: 4, actions: 3, terminals: 1, gamma: [0.61, 0.69]}
    - {kind: cliff, steps: 400, epsilon: [0.22, 0.34], family: cliff, fall: [-60, -30], gamma: [0.91, 0.94]}
    - {kind: one long episode, steps: 2400, epsilon: [0.42, 0.58], family: random, states: 3, actions: 2, gamma: [0.52, 0.58]}
  cut_episodes:
    - {kind: truncated episodes, steps: 200, episode_limit: 5, epsilon: [0.22, 0.34], family: random, states: 5, actions: 3, rewards: [-6, -1], gamma: [0.52, 0.58]}
