"""Chooses at the top of the loop, and only then learns from the step before."""

from sarsa import _zeros, choose_action, sarsa_update


def sarsa(env, steps, gamma, epsilon, alpha, rng):
    Q, waiting, over = _zeros(env), None, True

    def catch_up(a_next):
        *step, terminated = waiting
        if a_next is None:
            a_next = choose_action(Q, step[3], epsilon, rng)
        Q[step[0], step[1]] = sarsa_update(Q, *step, a_next, terminated, alpha, gamma)

    for _ in range(steps):
        s = env.reset()[0] if over else waiting[3]
        a = choose_action(Q, s, epsilon, rng)
        if waiting:
            catch_up(None if over else a)
        s_next, r, terminated, truncated, _ = env.step(a)
        waiting, over = (s, a, r, s_next, terminated), terminated or truncated
    catch_up(None)
    return Q
