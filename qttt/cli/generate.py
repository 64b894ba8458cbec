"""`qttt generate`: the main job."""

from pathlib import Path
from time import perf_counter
from typing import Any

import click

from qttt.api.generate import Files, run_method
from qttt.cli.display import current_display, wrote
from qttt.cli.options import (
    PATH,
    Count,
    F,
    StrictCommand,
    board_options,
    curve_option,
    force_option,
    write_sections,
)
from qttt.files.dialects import DEFAULT_DIALECT, DIALECTS
from qttt.game.board import Board
from qttt.learn.method import OPTIONS
from qttt.methods import METHODS
from qttt.verdict import verdict, work_done

METHOD_SUMMARIES = "; ".join(f"{method.name}: {method.summary}" for method in METHODS.values())

SECTIONS = {
    "Main options": ["--episodes", "--out", "--dialect"],
    "More options": ["--seed", "--board", "--win", "--force", "--quiet", "--help"],
    "Study the learning": ["--method", "--curve", "--trace"],
}


class Generate(StrictCommand):
    """A command whose help lists its options in sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = {}  # by the option's long flag
        for option in self.get_params(ctx):
            row = option.get_help_record(ctx)
            if row:
                rows[max(option.opts, key=len)] = row
        write_sections(formatter, rows, SECTIONS, "Change the rule")


def _is_still_on(context: click.Context, flag: click.Parameter, is_given: bool) -> bool:
    """The value of a setting whose flag, such as --no-symmetry, switches it off."""
    return not is_given


def setting_options(command: F) -> F:
    """A flag for each setting of the methods."""
    for name, option in reversed(OPTIONS.items()):
        if option.type is bool:
            flag = click.option(
                f"--no-{name}", name, is_flag=True, callback=_is_still_on, help=option.help
            )
        else:
            kind = Count() if option.type is int else option.type
            flag = click.option(f"--{name}", type=kind, metavar=option.metavar, help=option.help)
        command = flag(command)
    return command


@click.command(cls=Generate)
@click.option(
    "--out",
    type=PATH,
    default=".",
    metavar="DIR",
    help="Where to write.  [default: the current folder]",
)
@click.option(
    "--dialect",
    type=click.Choice(list(DIALECTS)),
    default=DEFAULT_DIALECT,
    metavar="D",
    help=f"How to spell the CSVs: {', '.join(DIALECTS)}.  [default: {DEFAULT_DIALECT}]",
)
@board_options("Rows and columns, up to 16 cells.")
@click.option("--quiet", is_flag=True, help="Print nothing but warnings and errors.")
@force_option
@curve_option
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="tuned",
    metavar="M",
    help=f"{METHOD_SUMMARIES}.  [default: tuned]",
)
@setting_options
@click.option(
    "--trace", type=PATH, metavar="FILE", help="With stepwise: write every update as a CSV row."
)
def generate(
    out: Path,
    dialect: str,
    board: str | None,
    win: int | None,
    quiet: bool,
    force: bool,
    curves: tuple[Path, ...],
    method: str,
    trace: Path | None,
    **settings: Any,
) -> None:
    """Learn the game and write the CSV tables.

    Writes q-table-x.csv, q-table-o.csv and q-table-info.json, and says whether they are perfect.

    \b
    Example:
      qttt generate --episodes 1000000
      qttt generate --dialect excel-semicolon --out tables
      qttt generate --method stepwise --episodes 100 --trace trace.csv
      qttt generate --board 3x4 --win 3 --curve learning.png
    """
    started = perf_counter()
    current_display().quiet = quiet
    files = Files(out, dialect, curves, trace, force)
    done = run_method(Board.parse(board, win), method, settings, files)
    if not quiet:
        lines = verdict(done.memory, done.method, {**done.settings, "trace": trace})
        work = work_done(done.memory.graph, done.method, done.settings)
        wrote(done.paths, f"{work} in {perf_counter() - started:.2f} s.", *lines)
