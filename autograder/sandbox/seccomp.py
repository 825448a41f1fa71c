"""seccomp: the worker may compute and use files. Every other system call fails.

So it starts no process, signals only itself, and changes no file's mode. Its only sockets are
pairs that are joined to each other, which asyncio needs.
"""

import errno
import os
import struct
from collections.abc import Iterable
from itertools import groupby

from autograder.sandbox.syscalls import PR_SET_SECCOMP, address_of, prctl

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# name=x86_64/aarch64, where - is a call that the architecture lacks
_ALLOWED = """
    read=0/63 write=1/64 futex=202/98 mmap=9/222 munmap=11/215 brk=12/214 clock_gettime=228/113
    close=3/57 stat=4/- fstat=5/80 lstat=6/- poll=7/- lseek=8/62 mprotect=10/226
    rt_sigaction=13/134 rt_sigprocmask=14/135 rt_sigreturn=15/139 pread64=17/67 pwrite64=18/68
    readv=19/65 writev=20/66 access=21/- select=23/- sched_yield=24/124 mremap=25/216
    madvise=28/233 dup=32/23 dup2=33/- pause=34/- nanosleep=35/101 getitimer=36/102 alarm=37/-
    setitimer=38/103 getpid=39/172 exit=60/93 uname=63/160 fsync=74/82 fdatasync=75/83
    ftruncate=77/46 getcwd=79/17 chdir=80/49 rename=82/- mkdir=83/- rmdir=84/- unlink=87/-
    readlink=89/- gettimeofday=96/169 getrlimit=97/163 getrusage=98/165 sysinfo=99/179
    times=100/153 getuid=102/174 getgid=104/176 geteuid=107/175 getegid=108/177 getppid=110/173
    sigaltstack=131/132 gettid=186/178 time=201/- sched_getaffinity=204/123 getdents64=217/61
    restart_syscall=219/128 clock_getres=229/114 clock_nanosleep=230/115 exit_group=231/94
    mkdirat=258/34 newfstatat=262/79 unlinkat=263/35 renameat=264/38 readlinkat=267/78
    faccessat=269/48 pselect6=270/72 ppoll=271/73 set_robust_list=273/99 dup3=292/24
    getcpu=309/168 getrandom=318/278 statx=332/291 rseq=334/293 faccessat2=439/439
    pipe=22/- sendto=44/206 recvfrom=45/207 getsockname=51/204 epoll_wait=232/- epoll_ctl=233/21
    epoll_pwait=281/22 epoll_create1=291/20 pipe2=293/59 epoll_pwait2=441/441
"""
_GUARDED = """
    open=2/- openat=257/56 ioctl=16/29 fcntl=72/25 clone=56/220 kill=62/129 tgkill=234/131
    prlimit64=302/261 clone3=435/435 socketpair=53/199
"""

_LOAD, _AND, _IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_ALLOW = 0x7FFF0000
_DENY = 0x00050000 | errno.EPERM
_UNKNOWN = 0x00050000 | errno.ENOSYS
_CLONE_THREAD = 0x10000
_ALL_BITS, _GROUP_BITS = 0xFFFFFFFF, 0xFFFFFFE0
_STREAM, _SOCKET_TYPE = 1, 0xF
# TCGETS, TIOCGWINSZ, FIONBIO, FIONCLEX, FIOCLEX
_HARMLESS_CONTROLS = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)
_DESCRIPTOR_FLAGS = (0, 1, 2, 3, 1030)  # F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_DUPFD_CLOEXEC


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def _when(value: int, steps: bytes) -> bytes:
    return _step(_IF_EQUAL, value, 0, len(steps) // 8) + steps


def _allow_if(argument: int, values: tuple[int, ...], mask: int = _ALL_BITS) -> bytes:
    allowing = b"".join(_when(value, _step(_RETURN, _ALLOW)) for value in values)
    return _step(_LOAD, 16 + 8 * argument) + _step(_AND, mask) + allowing + _step(_RETURN, _DENY)


def _allow_numbers(numbers: Iterable[int]) -> bytes:
    """In groups, because the kernel runs a new filter on every number that there is."""
    steps = _step(_LOAD, 0) + _step(_AND, _GROUP_BITS)
    for group, members in groupby(sorted(numbers), _GROUP_BITS.__and__):
        allowing = b"".join(_when(number, _step(_RETURN, _ALLOW)) for number in members)
        steps += _when(group, _step(_LOAD, 0) + allowing)  # no later group can match after this
    return steps


def _numbers(table: str, column: int) -> dict[str, int]:
    entries = (entry.split("=") for entry in table.split())
    numbers = {name: both.split("/")[column] for name, both in entries}
    return {name: int(number) for name, number in numbers.items() if number != "-"}


_COLUMN, _ARCHITECTURE = _ARCHITECTURES.get(os.uname().machine, (0, 0))
_GUARDED_NUMBERS = _numbers(_GUARDED, _COLUMN)
_PREAMBLE = b"".join(
    [
        _step(_LOAD, 4) + _step(_IF_EQUAL, _ARCHITECTURE, 1, 0) + _step(_RETURN, _DENY),
        _allow_numbers(_numbers(_ALLOWED, _COLUMN).values()),
        _step(_LOAD, 0),
    ]
)


def restrict() -> None:
    """Raises OSError where the kernel or the processor has no filter."""
    if not _ARCHITECTURE or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, "no system call table for this processor")
    # Early Landlock lets a read-only open truncate, so that one pair of flags is refused.
    mask = os.O_ACCMODE | os.O_TRUNC
    modes = (0, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC)
    guards = {
        "open": _allow_if(1, modes, mask),
        "openat": _allow_if(2, modes, mask),
        "ioctl": _allow_if(1, _HARMLESS_CONTROLS),
        "fcntl": _allow_if(1, _DESCRIPTOR_FLAGS),
        "clone": _allow_if(0, (_CLONE_THREAD,), _CLONE_THREAD),
        "clone3": _step(_RETURN, _UNKNOWN),  # its flags cannot be read; libc then uses clone
        "kill": _allow_if(0, (os.getpid(),)),
        "tgkill": _allow_if(0, (os.getpid(),)),
        "socketpair": _allow_if(1, (_STREAM,), _SOCKET_TYPE),  # a datagram could be addressed
        "prlimit64": _allow_if(0, (0,)),
    }
    guarded = b"".join(_when(number, guards[name]) for name, number in _GUARDED_NUMBERS.items())
    program = _PREAMBLE + guarded + _step(_RETURN, _DENY)
    filter_mode = 2
    prctl(PR_SET_SECCOMP, filter_mode, struct.pack("HP", len(program) // 8, address_of(program)))
