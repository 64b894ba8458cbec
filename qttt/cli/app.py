"""The command group, and the one place where failures become a line and an exit code."""

import errno
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from qttt.checks import as_flag, worded
from qttt.cli.display import Display
from qttt.cli.generate import generate
from qttt.cli.options import write_sections
from qttt.errors import InputError, QtttWarning, WriteError
from qttt.progress import listening
from qttt.version import __version__

SECTIONS = {
    "The main job": ["generate"],
    "Use the tables": ["move", "explain", "play", "verify", "diff", "plot", "export"],
}

CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)
FAILED = 1  # exit codes
BAD_INPUT = 2


class _Carried(Exception):
    """Takes its cause past click's `main`, which has its own ideas about Ctrl-C and pipes."""


@contextmanager
def _carried() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, BrokenPipeError) as error:
        raise _Carried from error


class Commands(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Find a command. The main job does not wait for the others to load."""
        return generate if cmd_name == "generate" else self.all_commands().get(cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.all_commands())

    def all_commands(self) -> dict[str, click.Command]:
        from qttt.cli.compare import compare
        from qttt.cli.diff import diff
        from qttt.cli.engine import engine
        from qttt.cli.explain import explain
        from qttt.cli.export import export
        from qttt.cli.match import match
        from qttt.cli.move import move
        from qttt.cli.play import play
        from qttt.cli.plot import plot
        from qttt.cli.replay import replay
        from qttt.cli.train import train
        from qttt.cli.verify import verify

        main = (generate, verify, diff, move, explain, play, plot, export)
        further = (replay, match, compare, train, engine)
        for command in (*main, *further):
            self.add_command(command)
        return dict(self.commands)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = self.all_commands().items()
        rows = {name: (name, each.get_short_help_str(formatter.width)) for name, each in commands}
        write_sections(formatter, rows, SECTIONS, "Go further")
        click.Command.format_options(self, ctx, formatter)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _carried():
            return super().parse_args(ctx, args or ["--help"])

    def invoke(self, ctx: click.Context) -> Any:
        with _carried():
            return super().invoke(ctx)


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="qttt", message="%(prog)s %(version)s")
def qttt() -> None:
    """Learn tic-tac-toe by Q-learning, and export the result as CSV policy tables.

    \b
    Example:
      qttt generate
      qttt verify
      qttt move x___o____
    """


def run(args: list[str] | None = None) -> int:
    """Run one command line and return its exit code.

    With None, click takes the process's own, and on Windows expands wildcards and ~ in it.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file name must never crash a print
    display = Display()
    try:
        return _invoke(args, display)
    except click.UsageError as error:
        on_one_line = " ".join(error.format_message().split())
        where = f" (see {error.ctx.command_path} --help)" if error.ctx else ""
        return _fail(display, BAD_INPUT, on_one_line + where)
    except InputError as error:
        return _fail(display, BAD_INPUT, str(error))
    except WriteError as error:
        return _fail(display, FAILED, str(error))
    except MemoryError:
        return _fail(display, FAILED, "out of memory; a 4x4 table needs up to 2.5 GiB")
    except OSError as error:  # files report their own errors, so this one is the output's
        cause = "the pipe was closed" if error.errno in CLOSED_PIPE else error.strerror
        with suppress(OSError):  # or Python would try again at exit, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _fail(display, FAILED, f"cannot write the output: {cause}")
    finally:
        display.clear()


def _fail(display: Display, status: int, message: str) -> int:
    """Print the error, and return the exit code."""
    with suppress(OSError):
        display.say(f"Error: {message}")
    return status


def _invoke(args: list[str] | None, display: Display) -> int:
    with warnings.catch_warnings(), listening(display), worded(as_flag):
        warnings.simplefilter("always", QtttWarning)
        warnings.showwarning = lambda message, *_: display.say(f"Warning: {message}")
        try:
            return qttt.main(args, "qttt", standalone_mode=False, obj=display) or 0
        except _Carried as carried:
            raise carried.__cause__ or carried from None
