"""State strings such as `x---o----`: reading them as people type them, and checking them."""

import re

import numpy as np

from qttt.arrays import Ints
from qttt.errors import InputError, quoted
from qttt.game.board import EMPTY, LETTERS, SIDES, Board, O, X, other, side_after

_TO_PLAIN = str.maketrans("XO_.\u2212", "xo---")
_GAPS = re.compile(r"[\s/|]+")
_MARK_OF_BYTE = bytes.maketrans(LETTERS.encode(), bytes([EMPTY, O, X]))


def plain_state(text: str, board: Board) -> str:
    """`text` in lower case with `-` for empty and nothing between rows, e.g. from `X../.O./...`."""
    typed = text.translate(_TO_PLAIN)
    state = _GAPS.sub("", typed)
    if state.strip(LETTERS):
        raise InputError(
            f"malformed state {quoted(text)}: {state.strip(LETTERS)[0]!r} is not x, o or - (empty)"
        )
    if len(state) < board.cells and "-" not in state:
        # Spaces stand for empty cells, which is only unambiguous when every cell is there.
        for gap in ("", "[ /|]"):
            if rows := re.fullmatch(gap.join([f"([xo ]{{{board.cols}}})"] * board.rows), typed):
                return "".join(rows.groups()).replace(" ", "-")
    if len(state) != board.cells:
        raise InputError(
            f"malformed state {quoted(text)}: it has {len(state)} cells, "
            f"and the {board.size} board has {board.cells}"
        )
    return state


def to_marks(states: list[str], board: Board) -> Ints:
    """(positions, cells): the marks of plain states."""
    data = "".join(states).encode().translate(_MARK_OF_BYTE)
    return np.frombuffer(data, dtype=np.int8).reshape(len(states), board.cells)


def to_states(marks: Ints, letters: str = LETTERS) -> list[str]:
    """The state of each row of `marks`, (positions, cells), spelled with `letters`."""
    codes = np.array([ord(letter) for letter in letters], dtype=np.uint32)[marks]
    states: list[str] = np.ascontiguousarray(codes).view(f"U{marks.shape[1]}").ravel().tolist()
    return states


def winner(marks: Ints, board: Board) -> int | None:
    """The side that has a line in one position, if any."""
    return next((side for side in (X, O) if board.has_line(marks[None] == side)[0]), None)


def position_to_play(state: str, board: Board, turn: str | None = None) -> tuple[Ints, str]:
    """The marks of a plain state, and the letter of the side to move.

    Tables know only games that X opened. When `turn` shows that O opened, the marks come back
    swapped. A finished game or an impossible position raises InputError.
    """
    if turn not in (None, *SIDES):
        raise InputError(f"turn must be x or o, not {turn!r}")
    marks = to_marks([state], board)[0]
    lead = state.count("x") - state.count("o")
    opener = O if (lead, turn) in ((0, "o"), (-1, "x")) else X
    mover = opener if lead == 0 else other(opener)
    counts = f"X has {state.count('x')} and O has {state.count('o')} marks"
    if abs(lead) > 1:
        raise InputError(f"impossible position {state}: {counts}, but the sides take turns")
    if lead == -1 and opener == X:
        raise InputError(
            f"impossible position {state}: {counts}; if O opened, X is to move: use --turn x"
        )
    _require_unfinished(marks, board, state, mover)
    if turn not in (None, LETTERS[mover]):
        raise InputError(f"impossible position {state}: {counts}, so it is not X's turn")
    if opener == O:
        marks = np.array([EMPTY, X, O], dtype=np.int8)[marks]
    return marks, LETTERS[mover]


def _require_unfinished(marks: Ints, board: Board, state: str, mover: int) -> None:
    if board.has_line(marks[None] == mover)[0]:
        name = LETTERS[mover].upper()
        raise InputError(f"impossible position {state}: play went on after {name} had won")
    if (side := winner(marks, board)) is not None:
        name = LETTERS[side].upper()
        before_last_move = (marks == side) & ~np.eye(board.cells, dtype=bool)
        if board.has_line(before_last_move).all():
            raise InputError(f"impossible position {state}: play went on after {name} had won")
        raise InputError(f"the game is over in {state}: {name} has won")
    if EMPTY not in marks:
        raise InputError(f"the game is over in {state}: it is a draw")


def replay(cells: list[int], board: Board) -> Ints:
    """(cells,): the position after these moves from the empty board."""
    marks = np.zeros(board.cells, dtype=np.int8)
    marks[cells] = [side_after(moves) for moves in range(len(cells))]
    return marks
