"""Keeps the start of what a submission prints, and makes the rest nearly free."""

import builtins
import io
import sys
from typing import Any

KEPT_BYTES = 2000


class _Sink(io.RawIOBase):
    def __init__(self) -> None:
        self.kept = bytearray()
        self.full = False

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1  # the null device

    def write(self, data: Any) -> int:
        if not self.full:
            self.kept += data[: KEPT_BYTES + 1]
            self.full = len(self.kept) > KEPT_BYTES
        return len(data)


class Prints:
    def __init__(self) -> None:
        self._open()
        real_print = builtins.print

        def quick_print(*values: Any, file: Any = None, **options: Any) -> None:
            # Formatting an array costs far more than writing it, so skip both.
            if not (self._sink.full and (file or sys.stdout) is self._stream):
                real_print(*values, file=file, **options)

        builtins.print = quick_print

    def _open(self) -> None:
        self._sink = _Sink()
        buffer = io.BufferedWriter(self._sink)
        self._stream = io.TextIOWrapper(buffer, "utf-8", "backslashreplace", newline="\n")
        sys.stdout = sys.stderr = self._stream

    def take(self) -> str:
        """What was printed since the last call of this method."""
        sink = self._sink
        try:
            self._stream.flush()
        except ValueError:  # the submission closed or detached it
            self._open()
        text = sink.kept[:KEPT_BYTES].decode(errors="replace") + ("\n..." if sink.full else "")
        sink.kept, sink.full = bytearray(), False
        return text
