"""Runs a file as `python FILE ARGUMENTS < INPUT` would."""

import contextlib
import os
import runpy
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

MAX_OUTPUT_BYTES = 500_000
Streams = list[IO[bytes]]  # standard input, output and error


def run_script(
    start: Callable[[Streams], int], folder: Path, stdin: str, files: dict[str, str]
) -> tuple[str, str, int, dict[str, str]]:
    """Its output, its errors, its exit status, and the text files that it wrote in `folder`."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    before = _listing(folder)
    with contextlib.ExitStack() as stack:
        streams: Streams = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(3)]
        streams[0].write(stdin.encode())
        streams[0].seek(0)
        status = start(streams)
        output, errors = (_text(stream, folder) for stream in streams[1:])
        changed = sorted(path for path, _ in _listing(folder).items() - before.items())[:20]
        written = {p.name: _text(stack.enter_context(p.open("rb")), folder) for p in changed}
    return output, errors, status, written


def _listing(folder: Path) -> dict[Path, tuple[int, int]]:
    files = filter(Path.is_file, folder.iterdir())
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in files}


def _text(stream: IO[bytes], folder: Path) -> str:
    stream.seek(0)
    text = stream.read(MAX_OUTPUT_BYTES).decode(errors="replace").replace("\r\n", "\n")
    return text.replace(os.path.join(folder, ""), "")  # which differs between runs


def run_here(path: str, arguments: list[str], streams: Streams) -> int:
    """In a worker that will do nothing else. A stub's NotImplementedError is let through."""
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
    opened: list[Any] = [open(n, "w" if n else "r", closefd=False) for n in range(3)]  # noqa: SIM115
    sys.stdin, sys.stdout, sys.stderr = opened
    sys.argv[:] = [path, *arguments]
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as exit:
        if exit.code is None or isinstance(exit.code, int):
            return (exit.code or 0) % 256
        print(exit.code, file=opened[2])
        return 1
    except (NotImplementedError, MemoryError):
        raise
    except BaseException as error:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename != path:
            trace = trace.tb_next
        traceback.print_exception(type(error), error, trace, file=opened[2])
        return 1
    finally:
        for stream in opened[1:]:
            with contextlib.suppress(ValueError):  # it closed the stream itself
                stream.flush()
    return 0
