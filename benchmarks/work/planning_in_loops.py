def policy_iteration(P, R, gamma, tol):
    P, R = P.tolist(), R.tolist()
    states, actions = range(len(P)), range(len(P[0]))

    def lookahead(s, a, U):
        total = 0.0
        for s_next in states:
            total += P[s][a][s_next] * (R[s][a][s_next] + gamma * U[s_next])
        return total

    U, policy = [0.0 for _ in states], [0 for _ in states]
    while True:
        U_next = [lookahead(s, policy[s], U) for s in states]
        improved = [max(actions, key=lambda a: lookahead(s, a, U_next)) for s in states]
        if max(abs(U_next[s] - U[s]) for s in states) < tol and improved == policy:
            return U_next, policy
        U, policy = U_next, improved
