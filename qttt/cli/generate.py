"""`qttt generate`: the main job."""

from pathlib import Path
from time import perf_counter
from typing import Any

import click

from qttt.cli.display import current_display, echo
from qttt.cli.drawing import counted, listed
from qttt.cli.options import PATH, Count, board_options, curve_option, seed_option
from qttt.formats.curves import check_curve_path, write_curve
from qttt.formats.dialects import DIALECTS
from qttt.formats.safe import check_writable
from qttt.formats.tables import table_paths, write_tables
from qttt.game.board import Board
from qttt.generation import METHODS, Settings, make_table
from qttt.judge.audit import Audit
from qttt.table import QTable

EXCEL_HINT = "For Excel, add --dialect excel (or excel-semicolon where decimals have a comma)."


@click.command()
@click.option(
    "--episodes",
    type=Count(),
    help="Games to learn from, 1 to 10^15.  [default: 1,000,000 on 3x3; more on bigger boards]",
)
@seed_option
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
    default="plain",
    help="How to spell the CSVs; Excel needs excel or excel-semicolon.  [default: plain]",
)
@click.option("--no-symmetry", is_flag=True, help="Learn rotations and reflections separately.")
@click.option("--epsilon", type=float, metavar="E", help="The share of random moves.  [default: 1]")
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    default="tuned",
    help="Negamax Q-learning, the textbook agent, or the solver.  [default: tuned]",
)
@click.option("--alpha", type=float, metavar="A", help="Classic's learning rate.  [default: 0.1]")
@click.option("--gamma", type=float, metavar="G", help="Classic's discount.  [default: 0.9]")
@board_options("Rows and columns, up to 16 cells.")
@curve_option
@click.option("--quiet", is_flag=True, help="Print nothing but warnings and errors.")
def generate(
    out: Path,
    dialect: str,
    no_symmetry: bool,
    board: str | None,
    win: int | None,
    curve: Path | None,
    quiet: bool,
    **learning: Any,
) -> None:
    """Learn the game and write the CSV tables.

    Writes q-table-x.csv, q-table-o.csv and q-table-info.json, and says whether they are perfect.

    \b
    Example:
      qttt generate --episodes 1000000
      qttt generate --dialect excel --out tables
      qttt generate --board 3x4 --win 3 --curve learning.png
    """
    started = perf_counter()
    current_display().quiet = quiet
    settings = Settings(
        Board.parse(board, win), symmetry=not no_symmetry, curve=curve is not None, **learning
    )
    if curve:
        check_curve_path(curve, table_paths(out))
    check_writable(table_paths(out))
    table, untried, recorded = make_table(settings)
    paths = write_tables(table, out, DIALECTS[dialect])
    if curve and recorded:
        write_curve(recorded, curve)
        paths.append(curve)
    if quiet:
        return
    verdict = _verdict(table, untried)
    echo(f"Wrote {listed([str(path) for path in paths])}")
    echo(f"{_work_done(table)} in {perf_counter() - started:.2f} s.")
    echo(verdict)
    if not dialect.startswith("excel"):
        echo(EXCEL_HINT)


def _work_done(table: QTable) -> str:
    if table.info["method"] == "exact":
        return f"Solved (not learned) {table.board}"
    each = " a side" if table.info["method"] == "classic" else ""
    return (
        f"Learned {table.board} from {counted(int(str(table.info['episodes'])), 'episode')}{each}"
    )


def _verdict(table: QTable, untried: int) -> str:
    wrong = Audit(table).count_wrong()
    if not wrong:
        return f"Perfect: the exact solver agrees in all {len(table):,} positions."
    advice = "Raise --episodes."
    if table.info["method"] == "classic":
        advice = "The classic agent aims to beat random play, not to be perfect: see `qttt verify`."
    elif table.info["epsilon"] != 1:
        advice = "Raise --episodes or --epsilon."
    return (
        f"Not perfect: {wrong:,} of {len(table):,} positions wrong, "
        f"{counted(untried, 'move')} untried. {advice}"
    )
