"""Confines a freshly forked worker with every guard that this Linux system has."""

import contextlib
import functools
import os
import resource
import signal
import stat
import sys
from pathlib import Path

import numpy

import autograder
from autograder.sandbox import landlock, seccomp, syscalls
from autograder.sandbox.policy import WORKER_GROUP, Policy

MAX_FILE_BYTES = 128_000_000
_FIRST_USER, _USERS = 61000, 3000  # Debian hands these ids to nobody
_SYSTEM_LIBRARIES = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib")
_SYSTEM_FILES = ("/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/usr/share/zoneinfo")
_OTHER_COPIES = ("autograder/_course", "python3*/*-packages/autograder/_course")


class Confinement:
    """Does once, in the fork server, what all its workers share."""

    def __init__(self) -> None:
        self.libraries = [Path(p).resolve() for p in [*sys.path, *autograder.__path__]]
        self.doors = _open_doors(self.libraries) if os.geteuid() == 0 else {}
        self.others_can_import = os.geteuid() == 0 and _others_can_import()
        self.mapped_bytes = _mapped_bytes()
        self.rules = functools.cache(self._rules)

    def _rules(self, policy: Policy) -> list[landlock.Rule]:
        system = [*_SYSTEM_LIBRARIES, *_SYSTEM_FILES, f"{sys.base_prefix}/lib"]
        roots = [*self.libraries, *(Path(path).resolve() for path in system)]
        # Another Python on this system may have a Bellmark of its own, with its solutions.
        copies = [
            copy for root in roots for pattern in _OTHER_COPIES for copy in root.glob(pattern)
        ]
        return landlock.reading_rules(roots, [*map(Path, policy.secrets), *copies])

    def apply(self, policy: Policy, scratch: str) -> tuple[list[str], list[str]]:
        """Returns the guards that took effect, and the secrets that can still be reached."""
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch)
        _set_limits(self.mapped_bytes + policy.memory_mb * 2**20)
        guards = ["rlimits"]
        with contextlib.suppress(OSError):
            syscalls.prctl(syscalls.PR_SET_NO_NEW_PRIVS, 1)
        if "landlock" not in policy.without:
            with contextlib.suppress(OSError):
                landlock.restrict(self.rules(policy), scratch)
                guards.append("landlock")
        # Another user could not import from libraries that were installed for root alone.
        others_can_import = self.others_can_import and not _is_private(Path(scratch))
        if os.geteuid() == 0 and ("landlock" not in guards or others_can_import):
            with contextlib.suppress(OSError):
                _become_another_user()
                guards.append("another user")
        with contextlib.suppress(OSError):
            syscalls.drop_capabilities()
            syscalls.prctl(syscalls.PR_SET_PDEATHSIG, signal.SIGKILL)
        if "seccomp" not in policy.without:
            with contextlib.suppress(OSError):
                seccomp.restrict()
                guards.append("seccomp")
        exposed = [] if "landlock" in guards else list(filter(self._reachable, policy.secrets))
        return guards, exposed

    def _reachable(self, secret: str) -> bool:
        routes = [f"{door}/{os.path.relpath(secret, real)}" for real, door in self.doors.items()]
        needed = (os.X_OK, os.R_OK) if os.path.isdir(secret) else (os.R_OK,)
        return any(os.access(route, right) for route in [secret, *routes] for right in needed)


def _others_can_import() -> bool:
    files = (os.__file__, numpy.__file__, autograder.__file__)
    return all(os.stat(f).st_mode & stat.S_IROTH and not _is_private(Path(f)) for f in files)


def _is_private(path: Path) -> bool:
    """Whether a folder on the way to `path` shuts other users out."""
    on_the_way = [p for p in path.parents if len(p.parts) > 4 or p.parts[1:2] != ("proc",)]
    return any(p.exists() and not p.stat().st_mode & stat.S_IXOTH for p in on_the_way)


def _open_doors(libraries: list[Path]) -> dict[str, str]:
    """Lets another user import from a Python that lives in a private home, as under pyenv.

    A path through /proc/self/fd skips the folders above the one that is held open.
    """
    if not os.path.isdir("/proc/self/fd"):
        return {}
    doors = {
        str(path): f"/proc/self/fd/{os.open(path, os.O_PATH)}"
        for path in libraries
        if path.is_dir() and _is_private(path)
    }

    def through_a_door(path: str) -> str:
        real = os.path.realpath(path)
        nearest = max((d for d in doors if f"{real}/".startswith(f"{d}/")), key=len, default=None)
        return doors[nearest] + real[len(nearest) :] if nearest else path

    if doors:
        sys.path[:] = map(through_a_door, sys.path)
        for module in list(sys.modules.values()):
            if isinstance(paths := vars(module).get("__path__"), list):
                paths[:] = map(through_a_door, paths)
        for module in (os, numpy, autograder):
            module.__file__ = through_a_door(module.__file__ or "")
    return doors


def _mapped_bytes() -> int:
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    except OSError:
        return 200 * 2**20  # no /proc; this is more than Python and numpy map


def _set_limits(address_space: int) -> None:
    for limit, wanted in [
        (resource.RLIMIT_AS, address_space),
        (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
        (resource.RLIMIT_NOFILE, 128),
        (resource.RLIMIT_CORE, 0),
    ]:
        _lower(limit, wanted)


def _lower(limit: int, wanted: int) -> None:
    hard = resource.getrlimit(limit)[1]
    value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(limit, (value, value))


def _become_another_user() -> None:
    user = _FIRST_USER + os.getpid() % _USERS
    os.setgroups([])
    os.setgid(WORKER_GROUP)
    for folder, _, names in os.walk("."):
        for name in (".", *names):
            os.chown(os.path.join(folder, name), user, WORKER_GROUP)
    os.setuid(user)
    _lower(resource.RLIMIT_NPROC, 128)
