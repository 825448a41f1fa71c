"""Your loop seems to treat a truncated step as if nothing could follow it.

Truncation is only a time limit. It calls for a reset, but s′ still has a future, so the update
still counts its value.

Look at which flag you give the update.
"""

from q_learning import q_learning as right_q_learning


def q_learning(env, *rest):
    real_step = env.step

    def step(a):
        s_next, r, terminated, truncated, info = real_step(a)
        return s_next, r, terminated or truncated, truncated, info

    env.step = step
    return right_q_learning(env, *rest)
