"""`qttt move`."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import click

from qttt import api
from qttt.cli.display import echo
from qttt.cli.drawing import draw, listed
from qttt.cli.options import json_option, source_board_options, source_option
from qttt.errors import FileError, InputError
from qttt.game.board import SIDES, Board
from qttt.judge.answers import Answer
from qttt.player import Player
from qttt.policy import SMALL_CELLS

MAX_LINE = 4_096  # bytes of one state on the pipe
JSON_KEYS = ("state", "turn", "move", "best", "values", "outcome", "moves_left")


class TakesStates(click.Command):
    """Most states look like options. Mark them, so that click passes them through as they are."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name: p for p in self.get_params(ctx) for name in p.opts if name[0] == "-"}
        flags, words, remaining = [], [], iter(args)
        for arg in remaining:
            option = options.get(arg)
            if isinstance(option, click.Option) and not option.is_flag:
                if (value := next(remaining, None)) is None:
                    raise click.UsageError(f"Option '{arg}' requires an argument.", ctx)
                flags += [arg, value]
            elif option or re.fullmatch(r"--(?![xo]+$)[a-z]+(=.*)?", arg):
                flags.append(arg)
            else:
                words.append(arg)
        if len(words) > 1 and words[0] == "--":  # the usual end of options, out of habit
            del words[0]
        rest = ["--", *words] if words else []
        return super().parse_args(ctx, flags + rest)


@click.command(cls=TakesStates)
@click.argument("words", nargs=-1, required=True, metavar="STATE")
@source_option
@click.option(
    "--turn",
    type=click.Choice(list(SIDES), case_sensitive=False),
    help="The side to move. Needed only for games that O opened.",
)
@source_board_options
@json_option
def move(
    words: tuple[str, ...],
    source: Path | None,
    turn: str | None,
    board: str | None,
    win: int | None,
    as_json: bool,
) -> None:
    """Show the move to play in a position.

    STATE lists the cells row by row: x, o, and - or _ or . for empty. Rows may be parted by
    spaces, / or |. With - for STATE, it reads one state a line and answers each with a cell
    number, or with a line that starts with "error:".

    \b
    Example:
      qttt move --x-o----
      qttt move X../.O./... --json
      qttt move - < states.txt
    """
    player = api.open_source(source or ".", board=board, win=win)
    if words == ("-",):
        _serve(player, turn, as_json)
    else:
        answer = api.move(player, " ".join(words), turn=turn)
        echo(_as_json(answer) if as_json else _describe(answer, player.board))


def _serve(player: Player, turn: str | None, as_json: bool) -> None:
    if player.board.cells <= SMALL_CELLS:
        player.tabulate()  # a damaged table should stop the command now, not at the first state
    for line in _lines(sys.stdin.buffer):
        try:
            if line is None:
                raise InputError(f"the line is longer than {MAX_LINE:,} bytes")
            answer = api.move(player, line, turn=turn)
            echo(_as_json(answer) if as_json else str(answer.move))
        except FileError:
            raise
        except InputError as error:
            echo(json.dumps({"error": str(error)}) if as_json else f"error: {error}")


def _lines(stream: BinaryIO) -> Iterator[str | None]:
    """Each line as it arrives; None for one that is too long."""
    while line := stream.readline(MAX_LINE + 1):
        if len(line) <= MAX_LINE:
            yield line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
            continue
        yield None
        while line and not line.endswith(b"\n"):
            line = stream.readline(1 << 20)


def _as_json(answer: Answer) -> str:
    return json.dumps({key: getattr(answer, key) for key in JSON_KEYS})


def _describe(answer: Answer, board: Board) -> str:
    decimals, digits = 6 if board.cols <= 4 else 2, len(str(board.cells))
    labels = {
        cell: f"{cell:>{digits}}:{value: .{decimals}f}{'*' if cell == answer.move else ' '}"
        for cell, value in answer.values.items()
    }
    return f"{draw(answer.state, board, labels)}\n\n{answer.turn.upper()} to move: {advice(answer)}"


def advice(answer: Answer) -> str:
    text = f"play cell {answer.move}"
    if outcome := answer.outcomes.get(answer.move):
        text += f", which leads to a {outcome}"
    if equals := [cell for cell in answer.best if cell != answer.move]:
        text += f" (the same value: {listed(equals)})"
    return text + "."
