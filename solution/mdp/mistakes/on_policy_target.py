"""Your update seems to use the value of the action that is taken next. That is SARSA.

Q-learning uses the best action at s′, even when the agent goes on to explore.

Look at the term for the next state.
"""

from q_learning import _start, epsilon_greedy, learning_rate

FORMS = ("best after a cut", "0 after a cut", "next in the list")
FORM = FORMS[0]


def _sarsa(Q, visits, step, a_next, gamma, c):
    s, a, r, s_next, terminated = step
    visits[s, a] += 1
    future = 0.0 if terminated else Q[s_next].max() if a_next is None else Q[s_next, a_next]
    Q[s, a] += learning_rate(visits[s, a], c) * (r + gamma * future - Q[s, a])


def learn_from_trace(trace, n_states, n_actions, gamma, c):
    Q, visits = _start(n_states, n_actions)
    for step, following in zip(trace, [*trace[1:], None], strict=False):
        goes_on = following and (following[0] == step[3] or FORM == "next in the list")
        a_next = following[1] if goes_on else None
        if not goes_on and FORM == "0 after a cut":
            step = (*step[:4], True)
        _sarsa(Q, visits, step, a_next, gamma, c)
    return Q


def q_learning(env, steps, gamma, epsilon, c, rng):
    Q, visits = _start(env.observation_space.n, env.action_space.n)
    s, _ = env.reset()
    a = epsilon_greedy(Q, s, epsilon, rng)
    for _ in range(steps):
        s_next, r, terminated, truncated, _ = env.step(a)
        a_next = epsilon_greedy(Q, s_next, epsilon, rng)
        _sarsa(Q, visits, (s, a, r, s_next, terminated), a_next, gamma, c)
        s, a = s_next, a_next
        if terminated or truncated:
            s, _ = env.reset()
            a = epsilon_greedy(Q, s, epsilon, rng)
    return Q
