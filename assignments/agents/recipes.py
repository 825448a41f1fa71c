"""Each function draws one case for the set of its name in assignment.yaml.

Rewards are whole numbers and γ is 3/4 or 1/2, so right solutions agree even on close priorities.
"""

import numpy as np

from autograder.checks import Redraw

N_ACTIONS = 2


def _outcome(dice, n_states):
    return dice.integer(17) - 8, dice.integer(n_states), dice.random() < 0.25


def _steps(dice, n_states, length, changing):
    """An episode may end in any state, so that looking past its end changes the answer."""
    known, steps, s = {}, [], 0
    for _ in range(length):
        a = dice.integer(N_ACTIONS)
        if (s, a) not in known or (changing and dice.random() < 0.5):
            known[s, a] = _outcome(dice, n_states)
        _, s_next, terminated = known[s, a]
        steps.append((s, a, *known[s, a]))
        s = dice.integer(n_states) if terminated else s_next
    if len(known) <= n_states or not any(step[-1] for step in steps):
        raise Redraw("it tries too little, or no episode ends")
    return steps


def runs(dice, reference, n_states, length, changing=False):
    return {
        "n_states": n_states,
        "gamma": dice.choice([0.5, 0.75]),
        "alpha": dice.choice([0.25, 0.75, 1]),
        "steps": _steps(dice, n_states, length, changing),
    }


def sweeps(dice, reference, n_states, length, backups, theta=0.01, changing=False):
    return {
        "n_states": n_states,
        "gamma": dice.choice([0.5, 0.75]),
        "backups": backups,
        "theta": theta,
        "steps": _steps(dice, n_states, length, changing),
    }


def models(dice, reference, n_states):
    pairs = dice.shuffled([(s, a) for s in range(n_states) for a in range(N_ACTIONS)])
    model = {pair: _outcome(dice, n_states) for pair in pairs[1:]}
    if len({terminated for _, _, terminated in model.values()}) < 2:
        raise Redraw("it needs steps that end an episode, and steps that do not")
    Q = np.asarray(dice.numbers((n_states, N_ACTIONS), -9, 9), dtype=float)
    return {"gamma": dice.choice([0.5, 0.75]), "Q": Q, "model": model}
