format: 1
title: Policy iteration and Q-learning

files:
  policy_iteration.py:
    [evaluation_sweep, policy_value, action_values, improve_policy, policy_iteration]
  q_learning.py:
    [utilities_and_policy, learning_rate, q_update, epsilon_greedy, learn_from_trace, q_learning]

points: {public: 40, hidden: 60}
packages: [numpy]
limits: {cpu_seconds: 3, memory_mb: 400}
charge_once: true

# Course rules, off unless set:
# late: {percent_per_day: 10, grace_minutes: 15}
# rate_limit: {submissions: 5, hours: 24}

# `grade regen` draws each set by the function of its name in recipes.py: for the public suite,
# and from a secret seed for the hidden one. The listed cases teach, smallest first. From a
# `domain`, it adds the fewest that catch what those miss. README.md states the domains' ranges.
cases:
  planning:
    - {kind: tiny, family: random, states: 2, actions: 3, gamma: [0.61, 0.69], count: 2}
    - {kind: all rewards negative, family: random, states: 3, actions: 2, gamma: [0.71, 0.78], rewards: [-6, -1]}
    - {kind: hugely negative rewards, family: random, states: 4, actions: 3, gamma: [0.41, 0.48], rewards: [-9e11, -1e11]}
    - {kind: self-loops, family: random, states: 4, actions: 4, gamma: [0.81, 0.84], self_loops: true}
    - {kind: terminal states, family: random, states: 7, actions: 3, outcomes: 3, terminals: 2, gamma: [0.91, 0.94]}
    - {kind: grid, family: grid, slip: [0.14, 0.36], living: [-0.3, -0.05], gamma: [0.86, 0.89]}
    - {kind: states that only look terminal, family: random, states: 3, actions: 2, gamma: [0.61, 0.69], rewards: [-6, -1], absorbing: true}
  lookaheads:
    - domain:
        <<: &mdps
          family: random
          states: [1, 30]
          actions: [1, 12]
          gamma: {usual: [0.31, 0.49], gamma 0: 0}
          rewards: &rewards
            usual: [-5, 5]
            small negative numbers: [-0.09, -0.01]
            huge numbers: [1e11, 9e11]
            hugely negative numbers: [-9e11, -1e11]
            all zeros: 0
          outcomes: {usual: 2, no chance: 1, many outcomes: 30}
          rare: {usual: 0, outcomes of one in a billion: 1e-9}
          terminals: {usual: 0, a terminal state: 1}
          unreachable: {usual: 0, rewards where P is 0: 50}
        gamma: &gammas {usual: [0.31, 0.89], gamma 0: 0, gamma near 1: 0.993}
        utilities: {usual: null, U all zeros: 0, U far from R: [-9e6, 9e6]}
  evaluations:
    - domain: *mdps
  far_sighted:
    - {kind: gamma near 1, family: random, states: 2, actions: 2, gamma: 0.993, rewards: [2, 6]}
  close_calls:
    - {kind: close calls, states: 12, actions: 4}
    - {kind: close calls, domain: {states: 6, actions: 3, gamma: *gammas}}
  now_or_later:
    - {kind: now or later, gamma: [0.41, 0.48]}
  ties:
    - {kind: exact ties, states: 3, actions: 4}
    - {kind: exact ties, states: 9, actions: 5, count: 2}
  first_iterations:
    - {kind: one iteration, iterations: 1, family: random, states: 2, actions: 3, gamma: [0.61, 0.69]}
    - {kind: two iterations, iterations: 2, start: 0, family: random, states: 6, actions: 3, gamma: [0.71, 0.78]}
    - {kind: all rewards negative, iterations: 3, family: random, states: 4, actions: 3, gamma: [0.52, 0.58], rewards: [-6, -1]}
    - {kind: several iterations, iterations: 7, family: random, states: 12, actions: 5, terminals: 1, gamma: [0.91, 0.94]}
    - domain: {<<: *mdps, gamma: *gammas, iterations: 2}
    - domain: {family: random, states: 2, actions: 2, gamma: 0.993, iterations: {usual: 5, hundreds of iterations: 600}}
  convergence:
    - {kind: tiny, family: random, states: 2, actions: 3, gamma: [0.61, 0.69], rewards: [1, 6]}
    - {kind: all rewards negative, family: random, states: 4, actions: 3, gamma: [0.71, 0.78], rewards: [-6, -1]}
    - {kind: grid, family: grid, slip: [0.14, 0.36], living: [-0.3, -0.05], gamma: [0.81, 0.84]}
    - {kind: long chain, family: chain, states: 16, gamma: [0.86, 0.89]}
  random_start:
    - {kind: no starting policy, family: random, states: 3, actions: 2, gamma: [0.61, 0.69]}
    - {kind: gamma near 1, family: random, states: 2, actions: 2, gamma: 0.96, rewards: [1, 6]}
    - kind: no starting policy
      domain: &small
        family: random
        gamma: {usual: [0.31, 0.49], gamma 0: 0}
        states: {usual: 3, one state: 1}
        actions: {usual: 5, one action: 1}
  loose_tol:
    - {kind: loose tol, tol: 0.05, family: random, states: 2, actions: 3, gamma: [0.61, 0.69], rewards: [1, 6]}
    - {kind: loose tol, tol: 0.3, family: random, states: 3, actions: 2, gamma: [0.71, 0.78], rewards: [-6, -1]}
    - {kind: U settles before the policy, tol: 20, late_policy: true, family: random, states: 6, actions: 3, gamma: [0.81, 0.84], rewards: [-1, 1]}
    - domain: {<<: *small, gamma: 0.7, tol: {usual: 0.02, tol 0.001: 0.001}, rewards: {usual: [-5, 5], small rewards: [-0.5, 0.5], large rewards: [100, 900]}}
  early_stops:
    - {kind: settled at once, pause: 0}
    - {kind: the policy changes after a pause, pause: 2}
  tables:
    - {kind: tiny, states: 2, actions: 3}
    - {kind: all values negative, states: 4, actions: 3, values: [-0.9, -0.1]}
    - {kind: hugely negative values, states: 5, actions: 3, values: [-9e11, -1e11]}
    - {kind: square table, states: 4, actions: 4}
    - {kind: ties, states: 6, actions: 4, ties: true}
    - {kind: a best value of 0 by a narrow lead, states: 12, actions: 3, narrow: true}
    - domain: &tables {states: [1, 30], actions: [1, 12], values: *rewards}
  rates:
    - {kind: first visit, n: 1, c: [1.1, 3.9]}
    - {kind: whole c, n: [2, 5], c: 7}
    - domain: {n: [1, 1000000], c: [0.001, 1e6]}
  updates:
    - {kind: ordinary step, states: 2, actions: 3, count: 3}
    - {kind: terminated step, states: 2, actions: 3, terminated: true, count: 2}
    - {kind: all values negative, states: 3, actions: 2, values: [-0.9, -0.1]}
    - {kind: hugely negative values, states: 3, actions: 2, values: [-9e11, -1e11]}
    - {kind: nearly on target, states: 2, actions: 3, values: [-0.9, 0.9], error: 0.0009}
    - domain:
        <<: *tables
        alpha: [0, 1.0]
        gamma: [0, 1.0]
        reward: {usual: null, no reward: 0, a huge reward: [1e6, 9e6]}
        best: {usual: null, the first action best: 0, the last action best: -1}
        self_loop: {usual: false, self-loop: true}
        terminated: {usual: false, terminated step: true}
      count: 120
  choices:
    - {kind: some exploring, states: 2, actions: 3, epsilon: [0.26, 0.34], best: 1}
    - {kind: two actions, states: 3, actions: 2, epsilon: [0.66, 0.78], best: 0}
    - {kind: epsilon 0, states: 3, actions: 4, epsilon: 0, best: 3}
    - {kind: all values negative, states: 4, actions: 3, epsilon: [0.12, 0.18], values: [-0.9, -0.1], best: 2, draws: 600}
    - {kind: hugely negative values, states: 4, actions: 3, epsilon: 0, values: [-9e11, -1e11], best: 1, draws: 50}
    - {kind: epsilon 1, states: 2, actions: 12, epsilon: 1, best: 2}
    - {kind: tied best actions, states: 3, actions: 5, epsilon: [0.31, 0.38], best: [1, 3], draws: 1000}
    - {kind: little exploring, states: 5, actions: 4, epsilon: [0.03, 0.04], best: 0}
    - {kind: a best value of 0 by a narrow lead, states: 3, actions: 3, epsilon: 0, best: 1, narrow: true, draws: 50}
    - {domain: {<<: *tables, actions: [2, 12], epsilon: {usual: [0.31, 0.49], epsilon 0: 0}, best: -1, draws: 200}, count: 40}
  # A path lists the states in turn. T ends an episode by termination, X by truncation.
  traces:
    - {kind: three steps, path: 0 1 0 1, actions: 3}
    - {kind: one state and action repeated, path: 0 0 0 0, actions: 1}
    - {kind: terminated steps, path: 0 1 0 T 1 0 1 T, actions: 3}
    - {kind: truncated episode, path: 0 1 X 2 0 X 1 2, actions: 2}
    - {kind: all rewards negative, steps: 14, states: 3, actions: 2, rewards: [-0.9, -0.1]}
    - {kind: hugely negative rewards, steps: 24, states: 3, actions: 2, rewards: [-9e11, -1e11]}
    - {kind: no reward at first, path: 0 1 0 1 0, actions: 1, unpaid: 2}
    - {kind: numbers of two digits, path: 1 11 1 11 0, actions: 12, taken: [10, 0, 11, 1]}
    - {kind: thousands of visits, steps: 2400, states: 1, actions: 1}
    - domain:
        <<: &learning
          states: {usual: 2, one state: 1, many states: 30}
          gamma: {usual: null, gamma 0: 0.0, gamma 1: 1.0}
          c: {usual: null, c 0.001: 0.001, c a million: 1000000}
          rewards: {usual: [-5, 5], huge rewards: [1e11, 9e11], small rewards: [0.001, 0.009], the same reward: 2}
          endings: {usual: ["", "", "", T, X], only endings: [T, X, TX]}
        actions: {usual: 2, one action: 1, many actions: 12}
        steps: {usual: 30, no steps: 0, one step: 1}
  scripts:
    - {kind: one episode, path: 0 1 0 1 2 T}
    - {kind: terminated episodes, path: 0 1 0 T 1 0 1 T 2 0 T}
    - {kind: truncated episodes, path: 0 1 0 X 1 0 1 X 0 2 T}
    - {kind: terminated and truncated at once, path: 0 0 1 0 TX 1 1 0 T}
    - {kind: all rewards negative, path: 0 0 0 0 1 0 0, rewards: [-0.9, -0.1]}
    - {kind: hugely negative rewards, path: 0 0 0 0 0 1 T, rewards: [-9e11, -1e11]}
    - {kind: three actions, path: 1 0 1 1 0 T, actions: 3, states: 2}
    - domain: {<<: *learning, actions: 2, steps: {usual: 5, one step: 1}, runs: 2}
      count: 50
  bandits:
    - {kind: many short episodes, actions: 2, best: 1, pays: 200, epsilon: [0.62, 0.69], steps: 1600, episode_limit: 2}
    - {kind: all rewards negative, actions: 3, best: 1, pays: -10, epsilon: [0.36, 0.42], steps: 1500}
    - {kind: hugely negative rewards, actions: 2, best: 1, pays: -1e10, epsilon: 0, steps: 160}
    - {kind: thousands of episodes, actions: 4, best: 2, pays: 200, epsilon: [0.16, 0.19], steps: 2400, episode_limit: 1}
    - {kind: epsilon 1, actions: 12, best: 2, pays: 200, epsilon: 1, steps: 1000}

# Sets for the hidden suite alone. One with the name of a set above takes its place there.
hidden_cases:
  worlds:
    - {kind: short episodes, steps: 300, episode_limit: 4, epsilon: [0.66, 0.78], family: random, states: 4, actions: 3, terminals: 1, gamma: [0.61, 0.69]}
    - {kind: long episodes, steps: 2400, episode_limit: 2300, epsilon: [0.22, 0.34], family: random, states: 2, actions: 2, gamma: [0.91, 0.94], rewards: [-6, -1]}
    - {kind: grid, steps: 600, episode_limit: 15, epsilon: [0.12, 0.18], family: grid, slip: [0.14, 0.36], living: [-0.3, -0.05], gamma: [0.91, 0.94]}
    - {kind: epsilon 0, steps: 24, episode_limit: 9, epsilon: 0, family: random, states: 2, actions: 5, gamma: [0.41, 0.48], rewards: [1, 6]}
