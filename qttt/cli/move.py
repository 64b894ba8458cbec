"""`qttt move`."""

import json
from collections.abc import Sequence
from typing import Any

import click

from qttt.api.move import Lookup
from qttt.cli.display import MAX_LINE, arrivals, echo
from qttt.cli.options import (
    Count,
    TakesStates,
    json_option,
    source_option,
    source_options,
    turn_option,
)
from qttt.errors import InputError
from qttt.files.text import text_of
from qttt.game.board import Board
from qttt.game.notation import draw, draw_lettered, square_name, state_after
from qttt.judge.answers import Answer, advice
from qttt.sources.kinds import Source
from qttt.sources.open import open_sources, with_search

MAX_WIDTH = 80
JSON_KEYS = ("state", "turn", "move", "best", "values", "outcome", "moves_left")


@click.command(cls=TakesStates)
@click.argument("words", nargs=-1, metavar="[STATE]")
@click.option("--moves", metavar="TEXT", help='In place of STATE: the game so far, as "h8 i9 h9".')
@source_option
@turn_option
@click.option("--search", type=Count(), help="With a network, look at up to N positions.")
@source_options
@json_option
def move(
    words: tuple[str, ...],
    moves: str | None,
    source: Source | None,
    turn: str | None,
    search: int | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Show the move to play in a position.

    STATE lists the cells row by row: x, o, and _ or - or . for empty. Rows may be parted by
    spaces, commas, / or |. With - for STATE, it reads one state a line and answers each with a
    cell number, or with a line that starts with "error:".

    \b
    Example:
      qttt move __x_o____
      qttt move X../.O./... --json
      qttt move --moves "h8 i9 h9" --from five
      qttt move - < states.txt
    """
    if bool(words) == (moves is not None):
        raise click.UsageError("Give either a STATE or --moves, with its moves in quotes.")
    lookup = Lookup(with_search(open_sources([source or "."], **reading), search))
    if words != ("-",):
        state = " ".join(words) if moves is None else state_after(moves, lookup.board, turn)
        answer = lookup.answer(state, turn)
        echo(_as_json(answer) if as_json else _describe(answer, lookup.board))
        return

    for lines in arrivals():
        for start in range(0, len(lines), lookup.at_once):
            echo(_replies(lookup, lines[start : start + lookup.at_once], turn, as_json))


def _replies(lookup: Lookup, lines: list[bytes], turn: str | None, as_json: bool) -> str:
    """A line of reply for each of the lines. One that is repeated is answered once."""
    too_long = InputError(f"the line is longer than {MAX_LINE:,} bytes")
    reply_to = dict.fromkeys(lines, _refusal(too_long, as_json))  # until it is answered
    asked = [line for line in reply_to if len(line.removesuffix(b"\r")) <= MAX_LINE]
    states = [text_of(line).rstrip("\r") for line in asked]

    found: Sequence[Answer | InputError | int]
    if as_json:
        found = lookup.answers(states, turn)
    else:
        cells, errors = lookup.cells(states, turn)
        found = [errors.get(row, cell) for row, cell in enumerate(cells)]
    for line, each in zip(asked, found, strict=True):
        if isinstance(each, InputError):
            reply_to[line] = _refusal(each, as_json)
        elif isinstance(each, Answer):
            reply_to[line] = _as_json(each)
        else:
            reply_to[line] = str(each)
    return "\n".join([reply_to[line] for line in lines])


def _refusal(error: InputError, as_json: bool) -> str:
    return json.dumps({"error": str(error)}) if as_json else f"error: {error}"


def _as_json(answer: Answer) -> str:
    return json.dumps({key: getattr(answer, key) for key in JSON_KEYS})


def _describe(answer: Answer, board: Board) -> str:
    picture = _board_of_values(answer, board)
    if max(map(len, picture.splitlines())) > MAX_WIDTH:
        picture = _board_and_best_values(answer, board)
    if board.is_roomy:  # the number is the answer, and the square helps a person to find it
        words = advice(answer, lambda cell: f"{cell} ({square_name(cell - 1, board)})")
    else:
        words = advice(answer)
    return f"{picture}\n\n{answer.turn.upper()} to move: {words}"


def _board_of_values(answer: Answer, board: Board) -> str:
    decimals = 6 if board.cols <= 4 else 2  # so that a row fits on a line
    digits = len(str(board.cells))
    labels = {}
    for cell, value in answer.values.items():
        star = "*" if cell == answer.move else " "
        labels[cell] = f"{cell:>{digits}}:{value: .{decimals}f}{star}"
    return draw(answer.state, board, labels)


def _board_and_best_values(answer: Answer, board: Board) -> str:
    """A compact board, and under it the values of the move and the three next best."""
    others = [cell for cell in answer.values if cell != answer.move]
    others.sort(key=lambda cell: -answer.values[cell])
    values = [
        f"{square_name(cell - 1, board)} ({cell}) {answer.values[cell]:.3f}"
        for cell in [answer.move, *others[:3]]
    ]
    return f"{draw_lettered(answer.state, board, answer.move - 1)}\n\n{', '.join(values)}"
