"""`--trace`: a row for every update, written as it is made."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from qttt.files.dialects import Dialect
from qttt.files.safe import Drafts, open_text
from qttt.game.board import Board
from qttt.game.state import to_marks

COLUMNS = "episode,side,state,move,alpha,gamma,reward,next_state,next_max,old,new"
TRACE_DECIMALS = 12


@contextmanager
def tracing(path: Path, board: Board, dialect: Dialect, drafts: Drafts) -> Iterator[Any]:
    """Yields what a learner calls for each update."""
    spelling = str.maketrans(",.", dialect.separator + dialect.decimal)

    @cache
    def spelled(state: str) -> str:
        return dialect.states(to_marks([state], board), board.cols)[0]

    def write(episode: int, move: Any, *numbers: float) -> None:
        side = "xo"[(board.cells - move.state.count("-")) % 2]
        alpha, gamma, reward, *values = (f"{number:z.{TRACE_DECIMALS}f}" for number in numbers)
        file.write(
            f"{episode},{side},{spelled(move.state)},{move.cell + 1},{alpha},{gamma},{reward},"
            f"{spelled(move.next_state)},{','.join(values)}\n".translate(spelling)
        )

    with drafts.of(path) as draft, open_text(draft) as file:
        file.write(f"{COLUMNS}\n".translate(spelling))
        yield write
