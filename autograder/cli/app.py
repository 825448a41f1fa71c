"""Puts the commands together, and turns how they end into an exit status."""

import contextlib
import sys
import traceback
from typing import Annotated

import typer

from autograder import __version__
from autograder.cli.batch import batch
from autograder.cli.build import build
from autograder.cli.console import complain, prepare_streams
from autograder.cli.handout import handout
from autograder.cli.init import init
from autograder.cli.local import local
from autograder.cli.new import new
from autograder.cli.regen import regen
from autograder.cli.rehearse import rehearse
from autograder.cli.show import show
from autograder.cli.verify import verify
from autograder.errors import UsageError

BAD_USAGE, OUR_FAULT, INTERRUPTED = 2, 3, 130

app = typer.Typer(
    name="grade",
    help="Grade assignments fairly, and name the mistake. Students: start with `grade local`.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (local, show, init, new, build, handout, rehearse, regen, verify, batch):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"bellmark {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


def run() -> int:
    prepare_streams()
    status = 0
    try:
        app(prog_name="grade")
    except SystemExit as exit:
        status = exit.code if isinstance(exit.code, int) else 0
    except UsageError as error:
        complain(str(error))
        status = BAD_USAGE
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception:
        traceback.print_exc()
        complain("The grader failed. That is a fault of ours, not of the code that it was grading.")
        status = OUR_FAULT
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):  # the reader of a pipe has left
            stream.flush()
    return status
