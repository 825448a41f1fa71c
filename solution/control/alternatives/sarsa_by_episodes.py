"""An outer loop of episodes, which resets lazily and chooses no action after a terminated step."""

from sarsa import _zeros, action_probabilities, sarsa_update


def sarsa(env, steps, gamma, epsilon, alpha, rng):
    Q = _zeros(env)

    def draw(s):
        return rng.choice(env.action_space.n, p=action_probabilities(Q[s], epsilon))

    while steps:
        state, _ = env.reset(seed=steps)
        action, over = draw(state), False
        while steps and not over:
            following, reward, terminated, truncated, _ = env.step(action)
            chosen = 0 if terminated else draw(following)
            step = state, action, reward, following, chosen, terminated
            Q[state, action] = sarsa_update(Q, *step, alpha, gamma)
            state, action, over, steps = following, chosen, terminated or truncated, steps - 1
    return Q
