"""Makes every source of chance repeatable, so that a submission scores the same each time."""

import os
import random
from typing import Any

import numpy as np
from numpy.random import bit_generator

_entropy = random.Random(0)
_seed_generator = random.Random.seed
_seed_numpy = np.random.seed
_seed_python = random.seed


def take_over_entropy() -> None:
    """Generators made without a seed draw it from our stream, not from the system."""

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_generator(self, _entropy.getrandbits(128) if a is None else a, version)

    vars(bit_generator)["randbits"] = _entropy.getrandbits
    vars(os)["urandom"] = vars(random)["_urandom"] = _entropy.randbytes
    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = seed.__get__(vars(random)["_inst"])


def reseed(seed: int) -> None:
    """Each source gets a stream of its own: equal streams would make their draws agree."""
    _seed_generator(_entropy, seed)
    _seed_python(_entropy.getrandbits(64))
    _seed_numpy(_entropy.getrandbits(32))
