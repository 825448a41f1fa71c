"""What a worker is held to."""

import os
from typing import NamedTuple

WORKER_GROUP = 60999


class Policy(NamedTuple):
    memory_mb: int
    secrets: tuple[str, ...]  # real paths
    without: tuple[str, ...]
    preloaded: tuple[str, ...] = ()  # modules that are imported before the limits begin


def switched_off() -> tuple[str, ...]:
    """Any of fork, landlock, seccomp and namespaces, to try out a system that lacks them."""
    return tuple(os.environ.get("BELLMARK_WITHOUT", "").split(","))
