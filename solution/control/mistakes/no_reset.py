"""Your loop seems to step on in an episode that has ended.

Either flag ends it, `terminated` or `truncated`, and then only `env.reset()` may follow.

Look at the condition that ends an episode.
"""

from sarsa import expected_sarsa as right_expected_sarsa


def expected_sarsa(env, *settings):
    step = env.step
    env.step = lambda a: (*step(a)[:3], False, {})
    return right_expected_sarsa(env, *settings)
