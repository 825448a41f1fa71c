"""The few Linux calls that Python does not wrap."""

import ctypes
import os
from pathlib import Path
from typing import Any

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long

PR_SET_PDEATHSIG = 1
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38


def _checked(function: Any, *arguments: int | bytes | None) -> int:
    result = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return int(result)


def syscall(number: int, *arguments: int | bytes | None) -> int:
    return _checked(_libc.syscall, number, *arguments)


def prctl(option: int, first: int, second: bytes | None = None) -> None:
    _checked(_libc.prctl, option, first, second, 0, 0)


def drop_capabilities() -> None:
    version_3_header = (0x20080522).to_bytes(8, "little")
    _checked(_libc.capset, version_3_header, bytes(24))


def unshare(flags: int) -> None:
    _checked(_libc.unshare, flags)


def mount(
    source: str | Path | None, target: str | Path, kind: str | None, flags: int, options: str = ""
) -> None:
    names = [os.fsencode(name) if name else None for name in (source, target, kind)]
    _checked(_libc.mount, *names, flags, options.encode() or None)


def address_of(data: bytes) -> int:
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0
