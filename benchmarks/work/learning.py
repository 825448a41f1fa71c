import numpy as np


def learn_from_trace(trace, n_states, n_actions, gamma, alpha):
    """Q, from zeros, after the steps in order."""
    # BEGIN SOLUTION
    Q = np.zeros((n_states, n_actions))
    for s, a, r, s_next in trace:
        Q[s, a] += alpha * (r + gamma * Q[s_next].max() - Q[s, a])
    return Q
    # END SOLUTION
