"""Loops over Python numbers, and answers in lists."""

import numpy as np


def lookahead(mdp, U):
    values = np.zeros((mdp.n_states, mdp.n_actions))
    for s, a, t in np.ndindex(mdp.P.shape):
        values[s, a] += mdp.P[s][a][t] * (mdp.R[s][a][t] + mdp.gamma * U[t])
    return values


def estimate_model(trace, n_states, n_actions):
    P, R = np.zeros((2, n_states, n_actions, n_states)).tolist()
    for s, a in np.ndindex(n_states, n_actions):
        tries = [(step[3], step[2]) for step in trace if step[:2] == (s, a)] or [(s, 0)]
        for t in {t for t, _ in tries}:
            paid = [r for outcome, r in tries if outcome == t]
            P[s][a][t], R[s][a][t] = len(paid) / len(tries), sum(paid) / len(paid)
    return [np.array(P), np.array(R)]
