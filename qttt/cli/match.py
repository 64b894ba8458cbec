"""`qttt match`."""

import json
from dataclasses import asdict
from typing import Any

import click

import qttt
from qttt.api.match import Searching
from qttt.cli.display import echo
from qttt.cli.options import (
    Count,
    SourceType,
    StrictCommand,
    json_option,
    seed_option,
    source_options,
)
from qttt.judge.tally import Match
from qttt.sources.kinds import Source

JSON_KEYS = ("players", "board", "win", "games", "distinct", "opening_moves")


def _searches(context: click.Context, option: click.Parameter, text: str | None) -> Searching:
    """The value of --search: one number for N, and a list for N:M."""
    if text is None:
        return None
    counts = [Count().convert(part, option, context) for part in text.split(":")]
    return counts[0] if len(counts) == 1 else counts


@click.command(cls=StrictCommand)
@click.argument("first", type=SourceType(str), metavar="PLAYER")
@click.argument("second", type=SourceType(str), metavar="PLAYER")
@click.option(
    "--games",
    type=Count(),
    default=1_000,
    help="Games in all, half from each side; up to 1,000,000.  [default: 1,000]",
)
@seed_option
@click.option(
    "--search",
    metavar="N[:M]",
    callback=_searches,
    help="Networks look at up to N positions for each move; N:M is N for the first player and M "
    "for the second.",
)
@source_options
@json_option
def match(first: Source, second: Source, as_json: bool, **options: Any) -> None:
    """Play two players against each other.

    A PLAYER is a folder of tables, a table file, a network, FILE.py with --function, run:COMMAND,
    or one of: random; tactical (wins at once if it can, else blocks, else plays at random);
    counter (counts the marks in open lines); perfect (up to 16 cells).

    \b
    Example:
      qttt match . random
      qttt match network.pt counter --games 100 --search 300
    """
    result = qttt.match(first, second, **options)
    echo(_as_json(result) if as_json else str(result))


def _as_json(result: Match) -> str:
    fields = {key: getattr(result, key) for key in JSON_KEYS}
    for key, tally in (("x", result.x), ("o", result.o), ("total", result.total)):
        fields[key] = {"games": tally.games, **asdict(tally), "intervals": tally.intervals}
    return json.dumps(fields)
