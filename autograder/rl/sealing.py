"""Lets a public record hold a table of verdicts that cannot be read off by eye.

It is no cipher: whoever tries every key learns every verdict, as they would from the check.
"""

import hashlib


def toggle_seal(verdict: int, key: tuple[int, ...]) -> int:
    """Seals a number below 256, or opens a sealed one."""
    return verdict ^ hashlib.sha256(repr(key).encode()).digest()[0]
