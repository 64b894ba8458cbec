"""The command group, and the one place where failures become a line and an exit code."""

import io
import os
import sys
import warnings
from contextlib import suppress

import click

from qttt import __version__
from qttt.cli.display import Display
from qttt.cli.export import export
from qttt.cli.generate import generate
from qttt.cli.match import match
from qttt.cli.move import move
from qttt.cli.play import play
from qttt.cli.train import train
from qttt.cli.verify import verify
from qttt.errors import InputError, QtttWarning, WriteError
from qttt.progress import listening


class InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=InOrder,
    commands=[generate, verify, move, play, export, match, train],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="qttt", message="%(prog)s %(version)s")
def qttt() -> None:
    """Learn tic-tac-toe by Q-learning, and export the result as CSV policy tables.

    \b
    Example:
      qttt generate
      qttt verify
      qttt move x---o----
    """


def run(args: list[str]) -> int:
    """Run one command line and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file name must never crash a print
    display = Display()
    try:
        with warnings.catch_warnings(), listening(display.show):
            warnings.simplefilter("always", QtttWarning)
            warnings.showwarning = lambda message, *_: display.say(f"Warning: {message}")
            with qttt.make_context("qttt", args or ["--help"], obj=display) as context:
                qttt.invoke(context)
        return 0
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as error:
        where = f" (see {error.ctx.command_path} --help)" if error.ctx else ""
        status, message = 2, " ".join(error.format_message().split()) + where
    except (InputError, WriteError) as error:
        status, message = 2 if isinstance(error, InputError) else 1, str(error)
    except MemoryError:
        status, message = 1, "out of memory; docs/speed.md says what the big boards need"
    except OSError as error:  # files report their own errors, so this one is the output's
        cause = "the pipe was closed" if isinstance(error, BrokenPipeError) else error.strerror
        status, message = 1, f"cannot write the output: {cause}"
        with suppress(OSError):  # or Python would try again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        display.clear()
    with suppress(OSError):
        display.say(f"Error: {message}")
    return status
