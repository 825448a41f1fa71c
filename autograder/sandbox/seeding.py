"""Makes every source of chance repeatable, so that a submission scores the same each time."""

import os
import random
from typing import Any

import numpy as np
from numpy.random import bit_generator

_entropy = random.Random(0)
_seed_generator = random.Random.seed


def take_over_entropy(start: int) -> None:
    """Generators made without a seed draw it from our stream, not from the system."""

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_generator(self, _entropy.getrandbits(128) if a is None else a, version)

    _entropy.seed(start)
    vars(bit_generator)["randbits"] = _entropy.getrandbits
    vars(os)["urandom"] = _entropy.randbytes
    for method in ("random", "getrandbits", "randbytes"):
        setattr(random.SystemRandom, method, getattr(_entropy, method))
    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = seed.__get__(random.random.__self__)  # type: ignore[attr-defined]
    # Each source gets a stream of its own: equal streams would make their draws agree.
    random.seed()
    np.random.seed(_entropy.getrandbits(32))
