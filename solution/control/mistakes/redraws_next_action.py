"""Your loop seems to choose one a′ for the update, and then another to take.

SARSA learns from what it really does: s, a, r, s′, a′. The a′ of this update is the a of the next.

Look for a choice of action at the top of your loop. Only a new episode needs one there.
"""

from sarsa import _zeros, choose_action, sarsa_update


def sarsa(env, steps, gamma, epsilon, alpha, rng):
    Q, over = _zeros(env), True
    for _ in range(steps):
        if over:
            s, _ = env.reset()
        a = choose_action(Q, s, epsilon, rng)
        t, r, terminated, truncated, _ = env.step(a)
        b = choose_action(Q, t, epsilon, rng)
        Q[s, a] = sarsa_update(Q, s, a, r, t, b, terminated, alpha, gamma)
        s, over = t, terminated or truncated
    return Q
