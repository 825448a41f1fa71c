import numpy as np


def evaluation_sweep(mdp, policy, U):
    result = []
    for state in range(mdp.n_states):
        action = policy[state]
        value = 0
        for nxt in range(mdp.n_states):
            prob = mdp.P[state][action][nxt]
            reward = mdp.R[state][action][nxt]
            value += prob * (reward + mdp.gamma * U[nxt])
        result.append(value)
    return np.array(result)


def policy_value(mdp, policy):
    values = np.zeros(mdp.n_states)
    change = float("inf")
    while change > 1e-10:
        updated = evaluation_sweep(mdp, policy, values)
        change = max(abs(updated - values))
        values = updated
    return values


def action_values(mdp, U):
    table = np.zeros((mdp.n_states, mdp.n_actions))
    for state in range(mdp.n_states):
        for action in range(mdp.n_actions):
            probs = mdp.P[state, action]
            returns = mdp.R[state, action] + mdp.gamma * U
            table[state, action] = np.sum(probs * returns)
    return table


def improve_policy(mdp, policy, U):
    table = action_values(mdp, U)
    improved = []
    for state in range(mdp.n_states):
        best_action = policy[state]
        best_value = table[state][best_action]
        for action in range(mdp.n_actions):
            if table[state][action] > best_value:
                best_value = table[state][action]
                best_action = action
        improved.append(best_action)
    return np.array(improved)


def policy_iteration(mdp, policy=None, tol=1e-8, max_iterations=10_000):
    if policy is None:
        policy = np.random.randint(0, mdp.n_actions, mdp.n_states)
    U = np.zeros(mdp.n_states)
    count = 0
    while count < max_iterations:
        count += 1
        old_U = U
        old_policy = policy
        U = evaluation_sweep(mdp, old_policy, old_U)
        policy = improve_policy(mdp, old_policy, U)
        same = np.all(policy == old_policy)
        if same and np.abs(U - old_U).max() < tol:
            return U, policy
    return U, policy
