format: 1
title: Two learning agents

files:
  agents.py:
    - QLearningAgent
    - SweepingAgent.target
    - SweepingAgent.predecessors
    - SweepingAgent.update
provided: [base.py]

points: {public: 40, hidden: 60}

cases:
  runs:
    - {kind: a few steps, n_states: 3, length: 5, count: 2}
    - {kind: a longer run, n_states: 4, length: 20, count: 2}
    - {kind: outcomes that change, n_states: 4, length: 20, changing: true, count: 2}
  sweeps:
    - {kind: a few steps, n_states: 3, length: 5, backups: 5, count: 2}
    - {kind: few backups, n_states: 5, length: 20, backups: 2, count: 2}
    - {kind: a high theta, n_states: 4, length: 20, backups: 8, theta: 2, count: 2}
    - {kind: outcomes that change, n_states: 4, length: 20, backups: 4, changing: true, count: 2}
  models:
    - {kind: a small model, n_states: 3, count: 2}
    - {kind: a larger model, n_states: 5, count: 2}
