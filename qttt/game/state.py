"""State strings such as `x---o----`: reading them as people type them, and checking them."""

import re
from unicodedata import normalize

import numpy as np

from qttt.arrays import Bools, Ints
from qttt.checks import named
from qttt.errors import InputError, quoted
from qttt.game.board import EMPTY, LETTERS, Board, O, X, lead, side_after, swapped

_TO_PLAIN = str.maketrans("XO_.\u2212", "xo---")
_GAPS = re.compile(r"[\s/|,]+")
_MARK_BYTES = b"_-ox"  # the CSVs spell an empty cell with the first, and all else with the second
_MARK_OF_BYTE = bytes.maketrans(_MARK_BYTES, bytes([EMPTY, EMPTY, O, X]))


def plain_state(text: str, board: Board) -> str:
    """`text` in lower case with `-` for empty and nothing between rows, e.g. from `X../.O./...`."""
    typed = normalize("NFKC", text).translate(_TO_PLAIN)  # a no-break space becomes a plain one
    state = _GAPS.sub("", typed)
    if state.strip(LETTERS):
        raise InputError(
            f"malformed state {quoted(text)}: {state.strip(LETTERS)[0]!r} is not x, o, _ or -"
        )
    if len(state) < board.cells and "-" not in state:
        # Spaces stand for empty cells, which is only unambiguous when every cell is there.
        for gap in ("", "[ /|,]"):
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


def plain_marks(texts: list[str], board: Board) -> Ints | None:
    """`to_marks` if every text is a plain state already, as in bulk most are; otherwise None."""
    data = ("\n".join(texts) + "\n").encode(errors="replace")
    if data.translate(None, _MARK_BYTES) != b"\n" * len(texts):
        return None
    if len(data) != len(texts) * (board.cells + 1):
        return None
    rows = np.frombuffer(data.translate(_MARK_OF_BYTE), dtype=np.int8).reshape(len(texts), -1)
    return rows[:, :-1] if (rows[:, -1] == ord("\n")).all() else None


def to_states(marks: Ints, letters: str = LETTERS) -> list[str]:
    """The state of each row of `marks`, (positions, cells), spelled with `letters`."""
    codes = np.array([ord(letter) for letter in letters], dtype=np.uint32)[marks]
    states: list[str] = np.ascontiguousarray(codes).view(f"U{marks.shape[1]}").ravel().tolist()
    return states


def shown(state: str) -> str:
    """A plain state as people are shown it: with `_` for empty, so they can find it in the CSVs."""
    return state.replace("-", "_")


def shown_state(marks: Ints) -> str:
    """One position, (cells,), as people are shown it."""
    return shown(to_states(marks[None])[0])


def winner(marks: Ints, board: Board) -> int | None:
    """The side that has a line in one position, if any."""
    return next((side for side in (X, O) if board.has_line(marks[None] == side)[0]), None)


def as_x_opened(marks: Ints, turns: Ints | int, board: Board) -> tuple[Ints, Bools]:
    """The positions to look up, and (positions,) whether each has a move to play.

    `turns` is the side to move, for all or for each, or EMPTY if X is known to have opened.
    Tables know only games that X opened, so where O did the marks come back swapped.
    """
    if not np.any(turns):
        return marks, board.in_play(marks)
    ahead = lead(marks)
    o_opened = np.where(turns == O, ahead == 0, (turns == X) & (ahead == -1))
    marks = np.where(o_opened[:, None], swapped(marks), marks)
    return marks, board.in_play(marks) & ~((turns == X) & (ahead == 1))


def why_no_move(state: str, turn: int, board: Board) -> InputError:
    """What is the matter with a plain state that `as_x_opened` turned down."""
    marks = to_marks([state], board)[0]
    ahead = int(lead(marks))
    counts = f"X has {state.count('x')} and O has {state.count('o')} marks"
    mover = {0: turn or X, 1: O}.get(ahead, X)
    won = mover if board.has_line(marks[None] == mover)[0] else winner(marks, board)
    if abs(ahead) > 1:
        cause = f"{counts}, but the sides take turns"
    elif ahead == -1 and turn != X:
        cause = f"{counts}; if O opened, X is to move: use {named('turn', 'x')}"
    elif won is not None:
        name = LETTERS[won].upper()
        before_last_move = (marks == won) & ~np.eye(board.cells, dtype=bool)
        if won != mover and not board.has_line(before_last_move).all():
            return InputError(f"the game is over in {shown(state)}: {name} has won")
        cause = f"play went on after {name} had won"
    elif EMPTY not in marks:
        return InputError(f"the game is over in {shown(state)}: it is a draw")
    else:
        cause = f"{counts}, so it is not X's turn"
    return InputError(f"impossible position {shown(state)}: {cause}")


def replay(cells: list[int], board: Board) -> Ints:
    """(cells,): the position after these moves from the empty board."""
    marks = np.zeros(board.cells, dtype=np.int8)
    marks[cells] = [side_after(moves) for moves in range(len(cells))]
    return marks
