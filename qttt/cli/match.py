"""`qttt match`."""

import json
import os
from dataclasses import asdict

import click

from qttt.cli.display import echo
from qttt.cli.drawing import counted
from qttt.cli.options import Count, board_options, json_option, seed_option
from qttt.errors import InputError, require_range
from qttt.game.board import Board
from qttt.generation import MAX_SEED
from qttt.judge.match import Tally, play_match, wilson_interval
from qttt.judge.opponents import BUILT_IN
from qttt.sources import open_source

RESULTS = ("wins", "draws", "losses")


@click.command()
@click.argument("first", metavar="PLAYER")
@click.argument("second", metavar="PLAYER")
@click.option(
    "--games",
    type=Count(),
    default=1_000,
    help="Games in all, half from each side; up to 1,000,000.  [default: 1,000]",
)
@seed_option
@board_options("The board, if no player records one.")
@json_option
def match(
    first: str,
    second: str,
    games: int,
    seed: int | None,
    board: str | None,
    win: int | None,
    as_json: bool,
) -> None:
    """Play two players against each other.

    A PLAYER is a folder of tables, a table file, a network, or one of: random; tactical (wins at
    once if it can, else blocks, else plays at random); perfect (up to 16 cells).

    \b
    Example:
      qttt match . random
      qttt match network.pt tactical --games 400
    """
    require_range("--seed", seed or 0, 0, MAX_SEED)
    names = (first, second)
    for name in names:
        if name not in BUILT_IN and not os.path.lexists(name):
            raise InputError(f"{name} is not a file, a folder or one of {', '.join(BUILT_IN)}")
    opened = {n: open_source(n, board=board, win=win) for n in names if n not in BUILT_IN}
    boards = [player.board for player in opened.values()] or [Board.parse(board, win)]
    if boards[0] != boards[-1]:
        raise InputError(f"{first} is for {boards[0]}, but {second} is for {boards[-1]}")
    entrants = [opened.get(name, name) for name in names]
    result = play_match(boards[0], entrants[0], entrants[1], games, seed or 0)
    tallies = {"x": result.as_x, "o": result.as_o, "total": result.total}
    if as_json:
        summary = {"players": names, "board": boards[0].size, "win": boards[0].win, "games": games}
        variety = {"distinct": result.total.distinct, "opening_moves": result.opening_moves}
        echo(json.dumps(summary | variety | {key: _as_json(t) for key, t in tallies.items()}))
        return
    distinct = result.total.distinct
    echo(f"{first} against {second} on {boards[0]}: {games:,} games, {distinct:,} distinct.")
    if result.opening_moves:
        echo(f"For variety, each game began with {counted(result.opening_moves, 'random move')}.")
    echo(f"Results for {first}, with 95% confidence intervals:\n")
    rows = [["", *RESULTS]] + [
        [label, *(_entry(getattr(tally, name), tally.games) for name in RESULTS)]
        for label, tally in zip(("as X", "as O", "total"), tallies.values(), strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        echo("  ".join(text.rjust(width) for text, width in zip(row, widths, strict=True)))


def _as_json(tally: Tally) -> dict[str, object]:
    intervals = {name: wilson_interval(getattr(tally, name), tally.games) for name in RESULTS}
    return {"games": tally.games, **asdict(tally), "intervals": intervals}


def _entry(count: int, games: int) -> str:
    low, high = wilson_interval(count, games)
    return f"{count:,} {count / games:6.1%} " + f"({100 * low:.1f}-{100 * high:.1f})".rjust(12)
