"""Stops a ported test that would run the submission, or its words, outside the worker."""

import ast
import contextlib
import functools
import os
import re
import sys
from collections.abc import Collection, Iterator
from types import CodeType, FrameType
from typing import Any, NoReturn

from autograder.course.layout import PACKAGE
from autograder.engine.ported.stage import Stage
from autograder.sandbox.shared_folder import paths_written

_PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn"}
_PROGRAMS |= {"os.startfile", "os.forkpty", "pty.spawn"}
_FILES = {"open", "os.mkdir", "os.remove", "os.rmdir", "os.rename", "sqlite3.connect"}
_EVENTS = {*_PROGRAMS, *_FILES, "os.fork", "compile", "exec", "pickle.find_class"}
_ENGINE = os.path.join(PACKAGE, "")
_on_duty: list["Guard"] = []


class Refused(BaseException):
    """Which the test's own `except Exception` must not catch."""


class Guard:
    """It hears of what the suite does from Python's audit events, and tells the stage of files."""

    def __init__(self, stage: Stage, files: Collection[str]) -> None:
        self._stage, self._files = stage, files
        self._libraries = (_ENGINE, *(os.path.join(path, "") for path in library_paths()))
        self.refusal: Refused | None = None  # the latest, even if the test caught it
        self._opened: str | None = None
        self._compiled: Any = None

    @contextlib.contextmanager
    def on_duty(self) -> Iterator[None]:
        _listen()
        _on_duty.append(self)
        try:
            yield
        finally:
            _on_duty.remove(self)

    def hear(self, event: str, details: tuple[Any, ...], frame: FrameType) -> None:
        if not self._is_the_suites(frame):
            return
        if event in _FILES:
            self._opened = self._stage.note_opened(details[0])
            for path in paths_written(event, details):
                self._stage.note_written(path)
        elif event in _PROGRAMS:
            self.refuse_program(repr(details))
        elif event == "os.fork":
            self.refuse_process()
        elif event == "compile":
            self._compiled = details[0]
        elif event == "exec":
            self._judge(details[0], frame)
        elif self._opened not in self._stage.own:
            self.refuse(
                "unpickles what the submission may have made, which could run any code. "
                "Have the submission load it, or use JSON"
            )

    def _is_the_suites(self, frame: FrameType | None) -> bool:
        """Not if it is the grader's doing, or that of a library which is being imported."""
        while frame:
            file = frame.f_code.co_filename
            if file.startswith(self._stage.folder.root):
                return True
            if file.startswith(_ENGINE) or (frame.f_code.co_name == "<module>" and file[0] != "<"):
                return False
            frame = frame.f_back
        return True

    def _judge(self, code: CodeType, frame: FrameType) -> None:
        file, root = code.co_filename, self._stage.folder.root
        if frame.f_code.co_filename.startswith(root):  # it calls `exec` or `eval` itself
            if self._is_harmless(self._compiled):
                return
            if self._opened not in self._files:
                self.refuse(
                    "gives `eval` or `exec` a text that the submission may have made. "
                    "Use `ast.literal_eval` or `getattr`, or compare the text itself"
                )
            self.refuse_loading(str(self._opened))
        name = self._stage.folder.name_of(file)
        is_library = not name and os.path.abspath(file).startswith(self._libraries)
        if not (file.startswith("<") or is_library or name in self._stage.own):
            self.refuse_loading(file)

    def _is_harmless(self, source: Any) -> bool:
        """Whether it is one of the suite's own strings, or a plain value."""
        try:
            text = (source if isinstance(source, str) else source.decode()).strip()
            return text in self._strings or [ast.literal_eval(text)] != []
        except (AttributeError, ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return False

    @functools.cached_property
    def _strings(self) -> set[str]:
        own = self._stage.own
        nodes = (n for name in own if name.endswith(".py") for n in ast.walk(ast.parse(own[name])))
        return {str(node.value).strip() for node in nodes if isinstance(node, ast.Constant)}

    def _file_in(self, text: str) -> str:
        named = (file for file in self._files if re.search(rf"\b{file[:-3]}\b", text))
        return next(named, next(iter(self._files)))

    def refuse_program(self, command: str) -> NoReturn:
        self.refuse(
            "starts a program, which would not be confined. To run the submission, write:\n"
            f"{_script_lines(self._file_in(command))}"
        )

    def refuse_loading(self, path: str) -> NoReturn:
        file = self._file_in(os.path.basename(path))
        self.refuse(
            f"loads {file} by its path, so it would not be confined. Write `import {file[:-3]}`, "
            f"or to run it as a program:\n{_script_lines(file)}"
        )

    def refuse_process(self, *_: Any) -> NoReturn:
        self.refuse(
            "starts a process, from which the submission cannot be reached. "
            "Call it directly: every call has a time limit already"
        )

    def refuse_doctest(self, *_: Any, **__: Any) -> NoReturn:
        self.refuse(
            "runs doctests, which are the submission's code and would not be confined. "
            "Call a function of a provided file that runs them, or write the examples as asserts"
        )

    def refuse(self, what: str) -> NoReturn:
        self.refusal = Refused(f"It {what}{'.' * ('run_script' not in what)}")
        raise self.refusal


def _script_lines(file: str) -> str:
    return (
        "    from autograder.checks import run_script\n"
        f'    done = run_script(self.student, "{file}", *arguments, stdin="")'
        "  # done.stdout, done.status"
    )


def library_paths() -> list[str]:
    """Python's search path, less the working folder, which may hold a submission."""
    return [path for path in sys.path if os.path.abspath(path) != os.getcwd()]


@functools.cache  # a hook cannot be taken away
def _listen() -> None:
    def hook(event: str, details: tuple[Any, ...]) -> None:
        if event in _EVENTS and _on_duty:
            _on_duty[-1].hear(event, details, sys._getframe(1))

    sys.addaudithook(hook)
