"""State strings such as `x---o----`: reading them as people type them, and checking them."""

import re
from unicodedata import normalize

import numpy as np

from qttt.arrays import Bools, Ints
from qttt.checks import named
from qttt.errors import InputError, quoted
from qttt.game.board import EMPTY, LETTERS, SIDE_NAMES, Board, O, X, lead, side_after, swapped

_TO_PLAIN = str.maketrans("XO_.\u2212", "xo---")
_GAPS = re.compile(r"[\s/|,]+")  # what people put between rows
_MARK_BYTES = b"_-ox"  # the CSVs spell an empty cell with the first, and all else with the second
_MARK_OF_BYTE = bytes.maketrans(_MARK_BYTES, bytes([EMPTY, EMPTY, O, X]))


def plain_state(text: str, board: Board) -> str:
    """The state that someone typed, such as `X../.O./...`, in lower case and with `-` for empty."""
    typed = normalize("NFKC", text).translate(_TO_PLAIN)  # a no-break space becomes a plain one
    state = _GAPS.sub("", typed)
    strangers = state.strip(LETTERS)
    if strangers:
        raise InputError(f"malformed state {quoted(text)}: {strangers[0]!r} is not x, o, _ or -")
    if len(state) < board.cells and "-" not in state:
        state = _with_spaces_as_empty(typed, board) or state
    if len(state) != board.cells:
        raise InputError(
            f"malformed state {quoted(text)}: it has {len(state)} cells, "
            f"and the {board.size} board has {board.cells}"
        )
    return state


def _with_spaces_as_empty(typed: str, board: Board) -> str | None:
    """The state if spaces stand for empty cells. That is clear only when every cell is there."""
    one_row = f"([xo ]{{{board.cols}}})"
    for gap in ("", "[ /|,]"):
        rows = re.fullmatch(gap.join([one_row] * board.rows), typed)
        if rows:
            return "".join(rows.groups()).replace(" ", "-")
    return None


def to_marks(states: list[str], board: Board) -> Ints:
    """(positions, cells): the marks of plain states."""
    data = "".join(states).encode().translate(_MARK_OF_BYTE)
    return np.frombuffer(data, dtype=np.int8).reshape(len(states), board.cells)


def plain_marks(texts: list[str], board: Board) -> Ints | None:
    """(positions, cells): the marks, if every text is a plain state already. Otherwise None.

    It looks at all the texts at once, which is far quicker than `plain_state` on each.
    """
    data = ("\n".join(texts) + "\n").encode(errors="replace")
    has_only_marks = data.translate(None, _MARK_BYTES) == b"\n" * len(texts)
    if not has_only_marks or len(data) != len(texts) * (board.cells + 1):
        return None
    lines = np.frombuffer(data.translate(_MARK_OF_BYTE), dtype=np.int8).reshape(len(texts), -1)
    are_equally_long = (lines[:, -1] == ord("\n")).all()
    return lines[:, :-1] if are_equally_long else None


def to_states(marks: Ints, letters: str = LETTERS) -> list[str]:
    """The state of each row of `marks`, (positions, cells), spelled with `letters`."""
    characters = np.ascontiguousarray(np.array(list(letters))[marks])  # (positions, cells)
    # numpy keeps a text as its characters side by side, so each row can be seen as one text.
    states: list[str] = characters.view(f"U{marks.shape[1]}").ravel().tolist()
    return states


def shown(state: str) -> str:
    """A plain state as people are shown it: with `_` for empty, so they can find it in the CSVs."""
    return state.replace("-", "_")


def shown_state(marks: Ints) -> str:
    """One position, (cells,), as people are shown it."""
    return shown(to_states(marks[None])[0])


def winner(marks: Ints, board: Board) -> int | None:
    """The side that has a line in one position, (cells,), if any has."""
    for side in (X, O):
        if _has_line(marks, side, board):
            return side
    return None


def _has_line(marks: Ints, side: int, board: Board) -> bool:
    return bool(board.has_line(marks[None] == side)[0])


def as_x_opened(marks: Ints, turns: Ints | int, board: Board) -> tuple[Ints, Bools]:
    """The positions to look up, and (positions,) whether each has a move to play.

    `turns` is the side to move, for all or for each, or EMPTY if X is known to have opened.
    Tables know only games that X opened, so where O did the marks come back swapped.
    """
    if not np.any(turns):
        return marks, board.in_play(marks)
    ahead = lead(marks)
    o_opened = ((turns == O) & (ahead == 0)) | ((turns == X) & (ahead == -1))
    x_moves_twice = (turns == X) & (ahead == 1)
    marks = np.where(o_opened[:, None], swapped(marks), marks)
    return marks, board.in_play(marks) & ~x_moves_twice


def why_no_move(state: str, turn: int, board: Board) -> InputError:
    """The error that says why a plain state has no move. `turn` is EMPTY if it was not given."""
    marks = to_marks([state], board)[0]
    ahead = int(lead(marks))
    counts = f"X has {state.count('x')} and O has {state.count('o')} marks"
    mover = O if ahead == 1 or (ahead == 0 and turn == O) else X
    won = mover if _has_line(marks, mover, board) else winner(marks, board)

    if abs(ahead) > 1:
        cause = f"{counts}, but the sides take turns"
    elif ahead == -1 and turn != X:
        cause = f"{counts}; if O opened, X is to move: use {named('turn', 'x')}"
    elif won is None and EMPTY in marks:
        cause = f"{counts}, so it is not X's turn"
    elif won is None:
        return InputError(f"the game is over in {shown(state)}: it is a draw")
    elif won != mover and _one_move_made_all_lines(marks, won, board):
        return InputError(f"the game is over in {shown(state)}: {SIDE_NAMES[won]} has won")
    else:
        cause = f"play went on after {SIDE_NAMES[won]} had won"
    return InputError(f"impossible position {shown(state)}: {cause}")


def _one_move_made_all_lines(marks: Ints, side: int, board: Board) -> bool:
    """Whether taking back some one mark of the side leaves it with no line."""
    without_one = (marks == side) & ~np.eye(board.cells, dtype=bool)  # (cells, cells)
    return not board.has_line(without_one).all()


def replay(cells: list[int], board: Board) -> Ints:
    """(cells,): the position after these moves from the empty board."""
    marks = np.zeros(board.cells, dtype=np.int8)
    marks[cells] = [side_after(moves) for moves in range(len(cells))]
    return marks
