"""A private view of the system that has a /autograder, and in which nothing else can be changed.

Run as `python -m autograder.authoring.private_root FOLDER COVERED... -- COMMAND...`. FOLDER holds
the `autograder` and `tmp` to show. COVERED paths are hidden, as they would be absent on Gradescope.
"""

import os
import struct
import sys
from pathlib import Path

from autograder.sandbox import syscalls

UNAVAILABLE = 125
_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _READ_ONLY = 442, -100, 0x8000, 1


def enter(folder: Path, covered: list[Path]) -> None:
    user, group = os.geteuid(), os.getegid()
    syscalls.unshare(_NEW_MOUNTS | (_NEW_USERS if user else 0))
    if user:
        for name, text in [
            ("setgroups", "deny"),
            ("uid_map", f"0 {user} 1"),
            ("gid_map", f"0 {group} 1"),
        ]:
            Path("/proc/self", name).write_text(text)
    syscalls.mount(None, "/", None, _RECURSIVE | _PRIVATE)
    root = folder / "root"
    root.mkdir(exist_ok=True)
    syscalls.mount("tmpfs", root, "tmpfs", 0, "mode=755")
    own = ("autograder", "tmp")
    for name in own:
        _show(folder / name, root / name, read_only=False)
    for entry in (entry for entry in Path("/").iterdir() if entry.name not in own):
        if entry.is_symlink():
            (root / entry.name).symlink_to(os.readlink(entry))
        elif entry.is_dir():
            _show(entry, root / entry.name, read_only=entry.name != "proc")
    for python in {link.resolve().parent.parent for link in (folder / "autograder/bin").iterdir()}:
        if python.is_relative_to("/tmp"):
            _show(python, root / python.relative_to("/"), read_only=True)
    for path in [Path("/dev/shm"), *covered]:
        if (inside := root / path.relative_to("/")).is_dir():
            syscalls.mount(
                "tmpfs", inside, "tmpfs", 0, "mode=1777" if path.name == "shm" else "mode=700"
            )
        elif inside.exists():
            syscalls.mount(os.devnull, inside, None, _BIND)
    os.chroot(root)
    os.chdir("/autograder")


def _show(source: Path, target: Path, read_only: bool) -> None:
    target.mkdir(parents=True, exist_ok=True)
    syscalls.mount(source, target, None, _BIND | _RECURSIVE)
    if read_only:
        attributes = struct.pack("4Q", _READ_ONLY, 0, 0, 0)
        syscalls.syscall(_MOUNT_SETATTR, _AT_FDCWD, bytes(target), _AT_RECURSIVE, attributes, 32)


def main() -> None:
    split = sys.argv.index("--")
    folder, *covered = map(Path, sys.argv[1:split])
    try:
        enter(folder, covered)
    except OSError as error:
        print(error.strerror)
        sys.exit(UNAVAILABLE)
    os.execvp(sys.argv[split + 1], sys.argv[split + 1 :])


if __name__ == "__main__":
    main()
