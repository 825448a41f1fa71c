"""The one folder that a worker may write to."""

import contextlib
import os
import stat

MAX_BYTES = 256_000_000
MAX_ENTRIES = 2000


def is_overfull(scratch: str) -> bool:
    size = entries = 0
    folders = [scratch]
    while folders:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as listing:
            for entry in listing:
                status = entry.stat(follow_symlinks=False)
                size, entries = size + status.st_size, entries + 1
                if size > MAX_BYTES or entries > MAX_ENTRIES:
                    return True
                if stat.S_ISDIR(status.st_mode):
                    folders.append(entry.path)
    return False


def remove_scratch(scratch: str) -> None:
    try:
        os.rmdir(scratch)
    except OSError:
        import shutil  # rarely needed, and slow to import

        with contextlib.suppress(RecursionError):
            shutil.rmtree(scratch, ignore_errors=True)
