"""A check's own time limit: a multiple of the reference's time, wherever that was recorded."""

import functools
import time
from typing import Any

LEAST_SECONDS = 0.05


@functools.cache
def pace() -> float:
    """The CPU seconds that this machine takes over a fixed piece of plain Python."""
    readings = []
    for _ in range(3):
        started = time.thread_time()
        sum({n % 97: n * n for n in range(turn, turn + 1000)}[5] for turn in range(150))
        readings.append(time.thread_time() - started)
    return max(min(readings), 1e-3)


def budget_seconds(times: float, facts: dict[str, Any]) -> float:
    """`facts` are what the record says of the check."""
    return float(max(times * facts["paces"] * pace(), LEAST_SECONDS))
