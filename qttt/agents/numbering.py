"""The ways to write a move as numbers. Tables, logs and functions are all decoded here.

>>> NUMBERINGS["row-col"].cell_of((1, 2), Board())
5
>>> cells_of(np.array([[1], [9], [0]]), Layout(moves="from-1")).tolist()
[0, 8, -1]
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from qttt.agents.layout import ROW_BY_ROW, Layout
from qttt.arrays import Ints
from qttt.game.board import Board

NO_CELL = -1  # for a move that is off the board


@dataclass(frozen=True)
class Numbering:
    """A way to name a cell: by one number or by two."""

    is_pair: bool
    first: int  # the number that it counts from
    by_columns: bool = False

    def cell_of(self, move: Any, board: Board) -> int:
        """Return the cell from 0, or raise ValueError or TypeError if the move names none."""
        if self.is_pair:
            outer, inner = (_whole(each) - self.first for each in move)
        else:
            length = board.rows if self.by_columns else board.cols
            outer, inner = divmod(_whole(move) - self.first, length)
        row, col = (inner, outer) if self.by_columns else (outer, inner)
        if row not in range(board.rows) or col not in range(board.cols):
            raise ValueError(move)
        return row * board.cols + col

    def name_of(self, cell: int, board: Board) -> str:
        """Return the move that names a cell from 0, as Python prints it."""
        row, col = divmod(cell, board.cols)
        outer, inner = (col, row) if self.by_columns else (row, col)
        if self.is_pair:
            return str((outer + self.first, inner + self.first))
        length = board.rows if self.by_columns else board.cols
        return str(outer * length + inner + self.first)

    def __str__(self) -> str:
        if self.is_pair:
            kind = "(column, row)" if self.by_columns else "(row, column)"
        else:
            kind = "cell, column by column" if self.by_columns else "cell"
        return f"{kind}, counted from {self.first}"


# By the `moves` of a layout.
NUMBERINGS = {
    "from-0": Numbering(is_pair=False, first=0),
    "from-1": Numbering(is_pair=False, first=1),
    "row-col": Numbering(is_pair=True, first=0),
    "col-row": Numbering(is_pair=True, first=0, by_columns=True),
}


def are_pairs_from_1(moves: Ints) -> bool:
    """Whether the moves, (moves, 1 or 2), are rows and columns of 3x3 that count from 1."""
    return bool(moves.shape[1] == 2 and moves.min() >= 1 and moves.max() == 3)


def cells_of(moves: Ints, layout: Layout) -> Ints:
    """(moves,): the cell of 3x3, from 0, that each of a file's moves means, or NO_CELL.

    `moves` is (moves, 1) for numbers, and (moves, 2) for pairs.
    """
    numbering = NUMBERINGS[layout.moves or "from-0"]
    if are_pairs_from_1(moves):
        numbering = replace(numbering, first=1)
    order = layout.cells or ROW_BY_ROW

    # A file has only a few different moves, so each is decoded once.
    codes = moves[:, 0] * (np.ptp(moves) + 1) + moves[:, -1]
    _, firsts, which = np.unique(codes, return_index=True, return_inverse=True)
    cells = np.full(len(firsts), NO_CELL)
    for place, numbers in enumerate(moves[firsts].tolist()):
        with suppress(ValueError, TypeError):
            named = numbering.cell_of(numbers if len(numbers) == 2 else numbers[0], Board())
            cells[place] = int(order[named]) - 1
    return np.asarray(cells[which])


def _whole(number: Any) -> int:
    if not isinstance(number, Real) or float(number) % 1 != 0:
        raise ValueError(number)
    return int(float(number))
