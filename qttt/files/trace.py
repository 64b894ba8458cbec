"""The `--trace` of a run: a CSV with a row for each update."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Protocol, TextIO

from qttt.files.dialects import Dialect
from qttt.files.safe import Drafts, open_text
from qttt.game.board import LETTERS, Board, side_after
from qttt.game.state import to_marks

HEADER = "episode,side,state,move,alpha,gamma,reward,next_state,next_max,old,new"
DECIMALS = 12  # so that a spreadsheet can work each row out again


class Played(Protocol):
    """A move that is learned from."""

    state: str
    cell: int  # from 0
    next_state: str


class Trace:
    def __init__(self, file: TextIO, board: Board, dialect: Dialect) -> None:
        self._file = file
        self._board = board
        self._dialect = dialect
        self._to_dialect = str.maketrans(",.", dialect.separator + dialect.decimal)
        self._spelled = cache(self._spell)
        self._write_line(HEADER)

    def write(self, episode: int, move: Played, *numbers: float) -> None:
        """Write one update. The numbers are alpha, gamma, the reward, next_max, old and new."""
        moves_made = self._board.cells - move.state.count("-")
        side = LETTERS[side_after(moves_made)]
        alpha, gamma, reward, next_max, old, new = (f"{each:z.{DECIMALS}f}" for each in numbers)
        self._write_line(
            f"{episode},{side},{self._spelled(move.state)},{move.cell + 1},{alpha},{gamma},"
            f"{reward},{self._spelled(move.next_state)},{next_max},{old},{new}"
        )

    def _spell(self, state: str) -> str:
        return self._dialect.states(to_marks([state], self._board), self._board.cols)[0]

    def _write_line(self, line: str) -> None:
        self._file.write(line.translate(self._to_dialect) + "\n")


@contextmanager
def tracing(
    path: Path | None, board: Board, dialect: Dialect, drafts: Drafts
) -> Iterator[Callable[..., None] | None]:
    """Draft a trace while the block runs. Give the function that adds a line, or None."""
    if path is None:
        yield None
        return
    with drafts.of(path) as draft, open_text(draft) as file:
        yield Trace(file, board, dialect).write
