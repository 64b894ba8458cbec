"""`qttt explain`."""

import json
from dataclasses import asdict

import click

import qttt
from qttt.cli.display import echo
from qttt.cli.options import Count, SourceType, TakesStates, json_option, turn_option
from qttt.sources.kinds import Source


@click.command(cls=TakesStates)
@click.argument("words", nargs=-1, required=True, metavar="STATE [CELL]")
@click.option(
    "--from",
    "source",
    type=SourceType(),
    help="A folder of tables from `qttt generate`.  [default: the current folder]",
)
@turn_option
@json_option
def explain(words: tuple[str, ...], source: Source | None, turn: str | None, as_json: bool) -> None:
    """Show where a number in the table comes from.

    It follows the table's best play from CELL to the end of the game, and then works the value
    out, from the last move back to the first. With no CELL, it explains the best move.

    \b
    Example:
      qttt explain xo_______
      qttt explain xo_______ 5 --json
    """
    cell = None
    if len(words) > 1 and words[-1].isdecimal():  # the words before it may be a state's rows
        cell = Count().convert(words[-1], None, None)
        words = words[:-1]
    found = qttt.explain(source or ".", " ".join(words), cell, turn=turn)
    echo(json.dumps(asdict(found)) if as_json else str(found))
