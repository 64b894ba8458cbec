"""Moves and positions as people write them: squares such as `h8`, cells' numbers, and grids."""

import re
from string import ascii_lowercase

import numpy as np

from qttt.errors import InputError, quoted
from qttt.game.board import LETTERS, Board, side_after, swapped
from qttt.game.state import replay, to_states, winner

# A square, a cell, or else all that lies before the next space or comma.
_WORD = re.compile(r"[a-z][0-9]+|[0-9]+|[^\s,]+")
_NUMBER = re.compile(r"(?<![^\s,])([0-9]+)[.)](?=\s*[a-z0-9])")  # as the 2. of "1. h8 i9 2. h9"


def square_name(cell: int, board: Board) -> str:
    """Such as h8 for a cell, from 0: the column's letter, and the row counted from the top."""
    return f"{ascii_lowercase[cell % board.cols]}{cell // board.cols + 1}"


def cell_name(cell: int, board: Board) -> str:
    """A cell, from 0, as a person would type it. Nobody can count to it on a roomy board."""
    return square_name(cell, board) if board.is_roomy else str(cell + 1)


def cells_by_name(board: Board) -> dict[str, int]:
    """Each cell, from 0, under its number and under its square."""
    cells = range(board.cells)
    return {name: cell for cell in cells for name in (str(cell + 1), square_name(cell, board))}


def state_after(moves: str, board: Board, turn: str | None = None) -> str:
    """The state after the moves of an unfinished game. X opened, unless `turn` rules that out."""
    cells, ending = read_moves(moves, board)
    if ending:
        raise InputError(f"the game is over: {ending}")
    marks = replay(cells, board)
    o_opened = turn not in (None, LETTERS[side_after(len(cells))])
    return to_states(np.array([swapped(marks) if o_opened else marks]))[0]


def read_moves(moves: str, board: Board) -> tuple[list[int], str]:
    """The cells of a game, from 0, and how it ended, if it has."""
    cell_named = cells_by_name(board)
    cells: list[int] = []
    ending = ""
    for number, word in enumerate(_WORD.findall(_unnumbered(moves.lower())), 1):
        move = f"move {number}, {quoted(word)},"
        if word not in cell_named:
            raise InputError(f"{move} {_why_unknown(word, board)}")
        if ending:
            raise InputError(f"{move} comes after the end: {ending}")
        if (cell := cell_named[word]) in cells:
            raise InputError(f"{move} repeats move {cells.index(cell) + 1}")
        cells.append(cell)
        if winner(replay(cells, board), board) is not None:
            ending = f"{move} won"
        elif len(cells) == board.cells:
            ending = f"{move} filled the board"
    return cells, ending


def _unnumbered(moves: str) -> str:
    """Drop a game's numbers, if they count up from 1. Any others might be cells."""
    numbers = _NUMBER.findall(moves)
    counts_up = numbers == [str(number + 1) for number in range(len(numbers))]
    return _NUMBER.sub(" ", moves) if counts_up else moves


def _why_unknown(word: str, board: Board) -> str:
    known = f"squares a1 to {square_name(board.cells - 1, board)}, or cells 1 to {board.cells}"
    if re.fullmatch("[a-z]?[0-9]+", word):
        return f"is off the {board.size} board, which has {known}"
    return f"is no move; write {known}"


def draw(state: str, board: Board, labels: dict[int, str] | None = None) -> str:
    """The grid. An empty cell shows its label, by default its number; cells count from 1."""
    labels = labels or {}
    texts = [
        labels.get(cell, str(cell)) if letter == "-" else letter.upper()
        for cell, letter in enumerate(state, 1)
    ]
    width = max(map(len, texts))
    rows = (
        " " + " | ".join(text.center(width) for text in texts[start : start + board.cols]).rstrip()
        for start in range(0, board.cells, board.cols)
    )
    return ("\n" + "+".join(["-" * (width + 2)] * board.cols) + "\n").join(rows)


def draw_lettered(state: str, board: Board, last: int | None = None) -> str:
    """A compact grid, lettered and numbered at its edges.

    Cell `last`, from 0, is in round brackets, and a winning line in square ones.
    """
    frames = {} if last is None else {last: "({})"}
    for line in board.lines.tolist():
        if {state[cell] for cell in line} in ({"x"}, {"o"}):
            frames |= dict.fromkeys(line, "[{}]")
    letters = "   " + "".join(f" {letter} " for letter in ascii_lowercase[: board.cols]).rstrip()
    texts = [
        frames.get(cell, " {} ").format(letter.upper().replace("-", "."))
        for cell, letter in enumerate(state)
    ]
    rows = (
        f"{row + 1:>2} {''.join(texts[row * board.cols :][: board.cols])} {row + 1}"
        for row in range(board.rows)
    )
    return "\n".join([letters, *rows, letters])
