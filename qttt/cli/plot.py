"""`qttt plot`."""

from pathlib import Path
from typing import Any, cast

import click

from qttt.api.plot import checked_output, open_table, write_plot
from qttt.cli.display import wrote
from qttt.cli.options import (
    PATH,
    TakesStates,
    force_option,
    source_option,
    source_options,
    turn_option,
)
from qttt.sources.kinds import Opening, Source


@click.command(cls=TakesStates)
@click.argument("words", nargs=-1, metavar="[STATE]")
@click.option(
    "--out",
    type=PATH,
    required=True,
    metavar="FILE",
    help="A .png, .svg or .pdf file. With no STATE, a .csv file lists the boards.",
)
@source_option
@turn_option
@source_options
@force_option
def plot(
    words: tuple[str, ...],
    out: Path,
    source: Source | None,
    turn: str | None,
    force: bool,
    **reading: Any,
) -> None:
    """Draw a table's whole strategy, or one position.

    With no STATE, it draws the boards that a person needs in order to play as a 3x3 table does.
    With a STATE, it draws that position as a heat map. Pictures need the plot extra.

    \b
    Example:
      qttt plot --out strategy.pdf
      qttt plot x___o___x --out position.png
    """
    table = source or "."
    state = " ".join(words) if words else None
    outputs = checked_output(out, table, state, force)
    player = open_table(table, state, turn, cast(Opening, reading))
    write_plot(player, state, turn, outputs)
    wrote([out])
