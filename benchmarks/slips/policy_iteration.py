"""A model-written right submission."""

import numpy as np


def evaluation_sweep(mdp, policy, U):
    new_U = np.zeros(mdp.n_states)
    for s in range(mdp.n_states):
        a = policy[s]
        total = 0.0
        for s2 in range(mdp.n_states):
            total += mdp.P[s, a, s2] * (mdp.R[s, a, s2] + mdp.gamma * U[s2])
        new_U[s] = total
    return new_U


def policy_value(mdp, policy):
    states = np.arange(mdp.n_states)
    P = mdp.P[states, policy]
    R = mdp.R[states, policy]
    rewards = (P * R).sum(axis=1)
    U = np.zeros(mdp.n_states)
    for _ in range(20000):
        new_U = rewards + mdp.gamma * (P @ U)
        delta = np.max(np.abs(new_U - U))
        U = new_U
        if delta < 1e-8:
            break
    return U


def action_values(mdp, U):
    values = np.zeros((mdp.n_states, mdp.n_actions))
    for s in range(mdp.n_states):
        for a in range(mdp.n_actions):
            probs = mdp.P[s, a]
            returns = mdp.R[s, a] + mdp.gamma * np.asarray(U)
            values[s, a] = np.sum(probs * returns)
    return values


def improve_policy(mdp, policy, U):
    values = action_values(mdp, U)
    new_policy = np.array(policy)
    for s in range(mdp.n_states):
        best = values[s, policy[s]]
        for a in range(mdp.n_actions):
            if values[s, a] > best:
                best = values[s, a]
                new_policy[s] = a
    return new_policy


def policy_iteration(mdp, policy=None, tol=1e-8, max_iterations=10_000):
    if policy is None:
        policy = np.random.randint(mdp.n_actions, size=mdp.n_states)
    U = np.zeros(mdp.n_states)
    for i in range(max_iterations):
        new_U = evaluation_sweep(mdp, policy, U)
        new_policy = improve_policy(mdp, policy, new_U)
        delta = np.max(np.abs(new_U - U))
        stable = np.array_equal(new_policy, policy)
        U = new_U
        policy = new_policy
        if stable and delta < tol:
            break
    return U, policy
