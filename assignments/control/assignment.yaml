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

# Each set is drawn by the function of its name in recipes.py. [low, high] draws from that range.
# Smallest first. The puzzles have no cases: their rules are in public/test_puzzles.py.
cases:
  backups:
    - {kind: tiny, family: random, states: 2, actions: 3, gamma: [0.61, 0.69], count: 2}
    - {kind: all rewards negative, family: random, states: 3, actions: 2, gamma: [0.71, 0.78], rewards: [-6, -1]}
    - {kind: hugely negative rewards, family: random, states: 3, actions: 4, gamma: [0.41, 0.48], rewards: [-9e11, -1e11]}
    - {kind: self-loops, family: random, states: 4, actions: 4, gamma: [0.81, 0.84], self_loops: true}
    - {kind: rare outcomes, family: random, states: 5, actions: 2, gamma: [0.86, 0.89], rare: 0.0005}
    - {kind: many actions, family: random, states: 4, actions: 9, outcomes: 3, terminals: 1, gamma: [0.22, 0.29]}
    - {kind: grid, family: grid, slip: [0.14, 0.36], living: [-0.3, -0.05], gamma: [0.91, 0.94]}
    - {kind: states that only look terminal, family: random, states: 3, actions: 2, gamma: [0.61, 0.69], rewards: [-6, -1], absorbing: true}
  first_sweeps:
    - {kind: one iteration, iterations: 1, family: random, states: 3, actions: 2, gamma: [0.81, 0.84]}
    - {kind: two iterations, iterations: 2, family: random, states: 4, actions: 3, gamma: [0.71, 0.78]}
    - {kind: all rewards negative, iterations: 3, family: random, states: 6, actions: 3, gamma: [0.86, 0.89], rewards: [-6, -1]}
    - {kind: several iterations, iterations: 5, family: random, states: 12, actions: 4, terminals: 1, gamma: [0.91, 0.94]}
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
    - {kind: loose tol, tol: 0.1, family: random, states: 7, actions: 3, gamma: [0.71, 0.78], self_loops: true, terminals: 2}
    - {kind: settled at once, tol: 30, at_once: true, family: random, states: 4, actions: 3, gamma: [0.81, 0.84]}
  logs:
    - {kind: six steps, steps: 6, states: 2, actions: 1, episode_limit: 9}
    - {kind: actions never tried, steps: 8, states: 3, actions: 2, episode_limit: 9, untried: true}
    - {kind: terminated episodes, steps: 12, states: 3, actions: 2, terminals: 1, episode_limit: 20}
    - {kind: truncated episodes, steps: 30, states: 4, actions: 3, episode_limit: 3, untried: true}
    - {kind: all rewards negative, steps: 60, states: 3, actions: 2, terminals: 1, episode_limit: 8, rewards: [-6, -2]}
    - {kind: every tried action costs, steps: 9, states: 2, actions: 5, episode_limit: 9, untried: true, rewards: [-6, -2]}
    - {kind: gamma near 1, steps: 7, states: 2, actions: 1, episode_limit: 9, rewards: [2, 6], gamma: 0.993}
    - {kind: long trace, steps: 200, states: 6, actions: 3, terminals: 2, episode_limit: 6}
    - {kind: no reward at first, steps: 16, unpaid: 13, states: 2, actions: 2, episode_limit: 20}
    - {kind: states never reached, steps: 6, states: 2, unseen: 2, actions: 1, episode_limit: 9}
    - {kind: hundreds of visits, steps: 1200, states: 2, actions: 1, episode_limit: 50}
  rows:
    - {kind: three actions, actions: 3, best: 1, epsilon: [0.22, 0.38]}
    - {kind: two actions, actions: 2, best: 0, epsilon: [0.62, 0.78]}
    - {kind: all values negative, actions: 4, best: 3, epsilon: [0.12, 0.18], values: [-0.9, -0.1]}
    - {kind: hugely negative values, actions: 3, best: 2, epsilon: [0.12, 0.38], values: [-9e11, -1e11]}
    - {kind: tied best actions, actions: 5, best: [1, 3], epsilon: [0.31, 0.38]}
    - {kind: all actions tied, actions: 3, best: [0, 1, 2], epsilon: [0.12, 0.38], values: 0}
    - {kind: epsilon 0, actions: 4, best: 2, epsilon: 0}
    - {kind: epsilon 1, actions: 7, best: 4, epsilon: 1}
    - {kind: a best value of 0 by a narrow lead, actions: 3, best: 1, epsilon: [0.22, 0.38], narrow: true}
  updates:
    - {kind: ordinary step, states: 2, actions: 3, count: 2}
    - {kind: terminated step, states: 2, actions: 3, terminated: true, count: 2}
    - {kind: all values negative, states: 3, actions: 4, values: [-0.9, -0.1]}
    - {kind: hugely negative values, states: 4, actions: 3, values: [-9e11, -1e11]}
    - {kind: self-loop, states: 3, actions: 4, self_loop: true}
    - {kind: tied best actions, states: 3, actions: 5, tied: true}
    - {kind: many actions, states: 5, actions: 8}
    - {kind: the same state and action again, states: 2, actions: 3, self_loop: true, same_action: true}
    - {kind: a value of 0 among others, states: 2, actions: 3, values: [1, 6], untried: true}
    - {kind: epsilon 0, states: 2, actions: 3, epsilon: 0}
  weights:
    - {kind: ordinary step, states: 2, actions: 3, size: 2, count: 2}
    - {kind: terminated step, states: 3, actions: 2, size: 3, terminated: true}
    - {kind: all values negative, states: 2, actions: 3, size: 2, values: [-3, -0.5], features: [0.1, 2]}
    - {kind: hugely negative values, states: 2, actions: 3, size: 2, values: [-9e11, -1e11], features: [0.1, 2]}
    - {kind: one feature, states: 3, actions: 2, size: 1}
    - {kind: as many features as actions, states: 4, actions: 4, size: 4}
    - {kind: many features, states: 2, actions: 3, size: 7}
    - {kind: a best value of 0, states: 2, actions: 3, size: 2, values: [-3, -0.5], features: [0.1, 2], blank: true}
  # A path lists the states in turn. T ends an episode by termination, X by truncation.
  scripts:
    - {kind: one episode, path: 0 1 0 1 2 T}
    - {kind: terminated episodes, path: 0 1 0 T 1 0 1 T 0 1 T}
    - {kind: truncated episodes, path: 0 0 0 0 0 X 1 0 X}
    - {kind: terminated and truncated at once, path: 0 0 1 0 TX 1 1 0 T}
    - {kind: all rewards negative, path: 0 0 0 0 1 0, rewards: [-0.9, -0.1]}
    - {kind: hugely negative rewards, path: 0 0 0 0 0 X 1 0 T, rewards: [-9e11, -1e11]}
    - {kind: three actions, path: 1 1 0 1 0, actions: 3, states: 2}
  corridors:
    - {kind: mostly exploring, actions: 3, epsilon: [0.81, 0.84], steps: 800, ending: terminated}
    - {kind: all rewards negative, actions: 4, epsilon: [0.16, 0.24], steps: 400, ending: truncated, best_pays: -2}
    - {kind: epsilon 0, actions: 9, epsilon: 0, steps: 200, ending: terminated, count: 2}
    # At 1/2, an inverted epsilon is the same. At 2/3, exploring only the others is all chance.
    - {kind: long run, actions: 3, epsilon: [0.56, 0.58], steps: 2400, ending: terminated}
  walks:
    - {kind: greedy on the edge, learner: q_learning, epsilon: 0, episodes: 2, episode_limit: 20}
    - {kind: truncated episodes, learner: expected_sarsa, epsilon: 0, episodes: 3, episode_limit: 4}
    - {kind: exploring on the edge, learner: q_learning, epsilon: [0.22, 0.28], episodes: 50, episode_limit: 12}
    - {kind: exploring the safe way, learner: expected_sarsa, epsilon: [0.72, 0.78], episodes: 120, episode_limit: 6}
    - {kind: one long episode, learner: q_learning, shuns_the_goal: true, epsilon: 0, episodes: 1, episode_limit: 1100}

hidden_cases:
  # Never truncated, so that all of SARSA's choices but the last can be seen.
  whole_episodes:
    - {kind: short episodes, steps: 250, epsilon: [0.62, 0.78], family: random, states: 4, actions: 3, terminals: 1, gamma: [0.61, 0.69]}
    - {kind: cliff, steps: 400, epsilon: [0.22, 0.34], family: cliff, fall: [-60, -30], gamma: [0.91, 0.94]}
    - {kind: one long episode, steps: 1100, epsilon: [0.42, 0.58], family: random, states: 3, actions: 2, gamma: [0.52, 0.58]}
  cut_episodes:
    - {kind: truncated episodes, steps: 200, episode_limit: 5, epsilon: [0.22, 0.34], family: random, states: 5, actions: 3, rewards: [-6, -1], gamma: [0.52, 0.58]}
