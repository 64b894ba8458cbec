"""The ways to spell a CSV: a table, or the `--trace` of its updates.

The default is right in a spreadsheet and in a first attempt at a program. Its empty square is `_`,
as Excel takes a leading `-` for a formula. Its occupied cell is a number below every value, as most
languages read `-` or an empty field as 0, which beats a draw.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from qttt.arrays import Ints
from qttt.checks import one_of
from qttt.files.safe import Drafts, open_text
from qttt.game.board import Board
from qttt.game.state import to_marks, to_states

COLUMNS = "episode,side,state,move,alpha,gamma,reward,next_state,next_max,old,new"
TRACE_DECIMALS = 12


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    decimal: str = "."
    letters: str = "_ox"  # empty, O and X in a state
    row_gap: str = ""  # between the board's rows in a state
    has_dashes: bool = False  # whether an occupied cell is `-`, and not a number

    def states(self, marks: Ints, cols: int) -> list[str]:
        return to_states(self.with_gaps(marks, cols), self.letters + self.row_gap)

    def with_gaps(self, marks: Ints, cols: int) -> Ints:
        """`marks` as places in `letters + row_gap`."""
        if not self.row_gap:
            return marks
        return np.insert(marks, np.arange(cols, marks.shape[1], cols), len(self.letters), axis=1)


DEFAULT_DIALECT = "excel"
DIALECTS = {
    "excel": Dialect(),
    "excel-semicolon": Dialect(separator=";", decimal=","),
    "plain": Dialect(letters="-ox", has_dashes=True),
    "spaced": Dialect(letters="-ox", has_dashes=True, row_gap=" "),
    "numeric": Dialect(letters="-ox"),
}


def dialect_named(name: str) -> Dialect:
    return DIALECTS[one_of("dialect", name, DIALECTS)]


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
