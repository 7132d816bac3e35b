"""The `factrail` command. Each command's file parses, calls the library and renders.

They reach the library through the root's lazy names, or import it inside their functions, so that `--help` loads no
model code.
"""

import io
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from factrail import __version__
from factrail.cli import ask, batch, check, data, evaluate, kb, models, negatives, runs, serve, solver, tuning
from factrail.cli.output import plain
from factrail.errors import FactrailError, one_line

app = typer.Typer(
    help="Check whether an answer is supported by its evidence, and measure any checker.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (check, batch, tuning, kb, ask, solver, negatives, evaluate, runs, data, serve, models):
    app.add_typer(command.app)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"factrail {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def root_command() -> Any:
    """The tree of commands, as it is run."""
    return typer.main.get_command(app)


def main() -> None:
    """Run the command line. Whatever goes wrong ends in one line, and never in status 1, which is a verdict."""
    try:
        _run()
    except KeyboardInterrupt:
        _stop("Interrupted.", 130)
    except BrokenPipeError:
        _stop("error: the output was closed before all of it was written.")
    except (FactrailError, OSError) as error:
        # Only a list of candidates has lines of its own.
        lines = str(error).split("\n") if hasattr(error, "candidates") else [error]
        _stop("error: " + "\n".join(map(one_line, lines)))
    except Exception as error:
        _stop(f"error: {_unexpected(error)}")


def _run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output is UTF-8, like our files, whatever the code page. A terminal escapes what it cannot show.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        root_command()(prog_name="factrail")
    except SystemExit as stop:
        # typer and rich catch these themselves, and exit without a word or with status 1.
        handled = stop.__context__
        cause = handled.__cause__ if isinstance(handled, typer.Exit | typer.Abort) else handled
        if isinstance(cause, KeyboardInterrupt | BrokenPipeError | EOFError):
            raise cause from None
        sys.stdout.flush()
        raise


def _unexpected(error: Exception) -> str:
    from factrail.models.generators import hide_secrets

    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(*Path(frame.filename).parts[-2:])}:{frame.lineno}"
    cause = plain(hide_secrets(str(error)), limit=400).rstrip(".")
    return f"unexpected {type(error).__name__} at {place}: {cause}. Please report it, with the command."


def _stop(message: str, status: int = 2) -> NoReturn:
    with suppress(OSError):
        print(message, file=sys.stderr)
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it exits, complain, and change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
