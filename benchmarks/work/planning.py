import numpy as np


def policy_iteration(P, R, gamma, tol):
    """(U, policy), by one sweep and one improvement an iteration."""
    # BEGIN SOLUTION
    states = np.arange(len(P))
    rewards = (P * R).sum(axis=2)
    U, policy = np.zeros(len(P)), np.zeros(len(P), dtype=int)
    while True:
        U_next = rewards[states, policy] + gamma * P[states, policy] @ U
        improved = (rewards + gamma * P @ U_next).argmax(axis=1)
        if np.abs(U_next - U).max() < tol and (improved == policy).all():
            return U_next, policy
        U, policy = U_next, improved
    # END SOLUTION
