"""Moves and positions as people write them: squares such as `h8`, cells' numbers, and grids."""

import re
from string import ascii_lowercase

from qttt.errors import InputError, quoted
from qttt.game.board import LETTERS, Board, side_after, swapped
from qttt.game.state import replay, to_states, winner

_WORD = re.compile(
    r"""
    [a-z][0-9]+    # a square
    | [0-9]+       # or a cell
    | [^\s,]+      # or else all that lies before the next space or comma
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(
    r"""
    (?<![^\s,])        # at the start of a word:
    ([0-9]+) [.)]      # a move's number, as the 2. of "1. h8 i9 2. h9"
    (?=\s*[a-z0-9])    # and then a move
    """,
    re.VERBOSE,
)


def square_name(cell: int, board: Board) -> str:
    """The square of a cell from 0, such as h8: its column's letter, and its row from the top."""
    row, col = divmod(cell, board.cols)
    return f"{ascii_lowercase[col]}{row + 1}"


def cell_name(cell: int, board: Board) -> str:
    """A cell, from 0, as a person would type it. Nobody can count to it on a roomy board."""
    return square_name(cell, board) if board.is_roomy else str(cell + 1)


def cells_by_name(board: Board) -> dict[str, int]:
    """Each cell, from 0, under its number and under its square."""
    cells = {}
    for cell in range(board.cells):
        cells[str(cell + 1)] = cell
        cells[square_name(cell, board)] = cell
    return cells


def state_after(moves: str, board: Board, turn: str | None = None) -> str:
    """The state after the moves of an unfinished game. X opened, unless `turn` rules that out."""
    cells, ending = read_moves(moves, board)
    if ending:
        raise InputError(f"the game is over: {ending}")
    marks = replay(cells, board)
    turn_if_x_opened = LETTERS[side_after(len(cells))]
    if turn is not None and turn != turn_if_x_opened:
        marks = swapped(marks)
    return to_states(marks[None])[0]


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
        cell = cell_named[word]
        if cell in cells:
            raise InputError(f"{move} repeats move {cells.index(cell) + 1}")
        cells.append(cell)
        if winner(replay(cells, board), board) is not None:
            ending = f"{move} won"
        elif len(cells) == board.cells:
            ending = f"{move} filled the board"
    return cells, ending


def _unnumbered(moves: str) -> str:
    """Drop the numbers of a game's moves, if they count up from 1. Any others might be cells."""
    numbers = _NUMBER.findall(moves)
    counts_up = numbers == [str(number + 1) for number in range(len(numbers))]
    return _NUMBER.sub(" ", moves) if counts_up else moves


def _why_unknown(word: str, board: Board) -> str:
    known = f"squares a1 to {square_name(board.cells - 1, board)}, or cells 1 to {board.cells}"
    if re.fullmatch("[a-z]?[0-9]+", word):
        return f"is off the {board.size} board, which has {known}"
    return f"is no move; write {known}"


def draw(state: str, board: Board, labels: dict[int, str] | None = None) -> str:
    """Draw the grid. An empty cell shows its label, by default its number. Cells count from 1."""
    labels = labels or {}
    texts = []
    for cell, letter in enumerate(state, 1):
        texts.append(labels.get(cell, str(cell)) if letter == "-" else letter.upper())
    width = max(map(len, texts))

    rows = []
    for row in _in_rows(texts, board):
        rows.append(" " + " | ".join(text.center(width) for text in row).rstrip())
    rule = "+".join(["-" * (width + 2)] * board.cols)
    return f"\n{rule}\n".join(rows)


def _in_rows(texts: list[str], board: Board) -> list[list[str]]:
    return [texts[start : start + board.cols] for start in range(0, board.cells, board.cols)]


def draw_lettered(state: str, board: Board, last: int | None = None) -> str:
    """Draw a compact grid, lettered and numbered at its edges.

    Cell `last`, from 0, is in round brackets, and a winning line in square ones.
    """
    winning_cells = _winning_cells(state, board)
    texts = []
    for cell, letter in enumerate(state.upper().replace("-", ".")):
        if cell in winning_cells:
            texts.append(f"[{letter}]")
        elif cell == last:
            texts.append(f"({letter})")
        else:
            texts.append(f" {letter} ")

    letters = "    " + "  ".join(ascii_lowercase[: board.cols])
    rows = []
    for number, row in enumerate(_in_rows(texts, board), 1):
        rows.append(f"{number:>2} {''.join(row)} {number}")
    return "\n".join([letters, *rows, letters])


def _winning_cells(state: str, board: Board) -> set[int]:
    cells = set()
    for line in board.lines.tolist():
        if {state[cell] for cell in line} in ({"x"}, {"o"}):
            cells.update(line)
    return cells
