"""The one folder that a worker may write to."""

import contextlib
import errno
import os
import stat

MAX_BYTES = 256_000_000
MAX_ENTRIES = 4000  # the submission's own files among them
# A zip may hold names that no disk can.
_BAD_NAME = (
    errno.ENAMETOOLONG,
    errno.EEXIST,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.EINVAL,
    errno.EILSEQ,
)


def new_scratch(files: dict[str, bytes]) -> str:
    """A folder with copies of the files. Raises OSError if the machine cannot hold them."""
    import tempfile

    folder = tempfile.mkdtemp(prefix="bellmark-")
    for name, content in files.items():
        try:
            os.makedirs(os.path.dirname(path := os.path.join(folder, name)), exist_ok=True)
            with open(path, "wb") as file:
                file.write(content)
        except (OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno not in _BAD_NAME:
                remove_scratch(folder)
                raise OSError(error.errno, error.strerror, os.path.dirname(folder)) from error
    return folder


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
