"""The rules, for any rows x columns x win length.

A position is an array of marks, one for each cell, row by row. Cells count from 0 in the code
and from 1 wherever a user sees them.

    x . o      0 1 2
    . x .      3 4 5      marks = [X, EMPTY, O, EMPTY, X, EMPTY, EMPTY, EMPTY, O]
    . . o      6 7 8
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from qttt.arrays import Bools, Ints, read_only
from qttt.checks import text, whole
from qttt.errors import InputError, quoted

EMPTY, O, X = 0, 1, 2  # noqa: E741 - in the byte order of their letters
LETTERS = "-ox"
SIDES = {"x": X, "o": O}
TINY_CELLS, SMALL_CELLS, MAX_TABLE_CELLS = 9, 12, 16
MAX_TRAINED_SIDE = 15
MAX_PLAYED_SIDE = 20  # which every Gomocup engine must accept

Sides = TypeVar("Sides", int, Ints)  # one side, or one for each position


@dataclass(frozen=True)
class Board:
    """A size and a win length. X moves first; `win` marks in a line win."""

    rows: int = 3
    cols: int = 3
    win: int = 3

    def __post_init__(self) -> None:
        longest = max(self.rows, self.cols)
        if min(self.rows, self.cols) < 1 or longest < 2:
            raise InputError(f"a {self.size} board is too small: a game needs at least 2 cells")
        if not 2 <= self.win <= longest:
            raise InputError(f"the win length on a {self.size} board must be from 2 to {longest}")

    @classmethod
    def parse(cls, size: str | None = None, win: int | None = None) -> "Board":
        """The board that `--board` and `--win` describe; `win` defaults to the shorter side."""
        size = "3x3" if size is None else text("board", size, example="3x4")
        win = None if win is None else whole("win", win)
        found = re.fullmatch(r"\s*(\d{1,18})\s*[xX\u00d7]\s*(\d{1,18})\s*", size)
        if not found:
            raise InputError(f"a board is written ROWSxCOLUMNS, such as 3x4, not {quoted(size)}")
        rows, cols = map(int, found.groups())
        return cls(rows, cols, max(2, min(rows, cols)) if win is None else win)

    def __str__(self) -> str:
        return f"{self.size} with {self.win} in a row"

    @property
    def size(self) -> str:
        return f"{self.rows}x{self.cols}"

    @property
    def cells(self) -> int:
        return self.rows * self.cols

    @property
    def is_tiny(self) -> bool:
        """It has a few thousand positions at most.

        So a small dense network can learn them all, and keeping a copy of them costs nothing.
        """
        return self.cells <= TINY_CELLS

    @property
    def is_small(self) -> bool:
        """The whole game is solved in a blink, so even one look-up may do that."""
        return self.cells <= SMALL_CELLS

    @property
    def fits_table(self) -> bool:
        """Every position fits in memory, so there can be a table and a solver."""
        return self.cells <= MAX_TABLE_CELLS

    @property
    def is_roomy(self) -> bool:
        """Games are long and values seldom tie, so it takes random openings to vary a match."""
        return self.cells > 16

    @property
    def is_cramped(self) -> bool:
        """A winning line all but spans the board, so nearly any careful game is a draw."""
        return max(self.rows, self.cols) < self.win + 2

    def require_table_size(self) -> None:
        if not self.fits_table:
            raise InputError(
                f"a {self.size} board has {self.cells:,} cells, and tables and the solver stop at "
                f"{MAX_TABLE_CELLS}; bigger boards are played by networks (qttt train, qttt match)"
            )

    def require_playable_size(self) -> None:
        self._require_sides_up_to(MAX_PLAYED_SIDE)

    def require_trainable_size(self) -> None:
        self._require_sides_up_to(MAX_TRAINED_SIDE)

    def _require_sides_up_to(self, side: int) -> None:
        if not self.fits_table and max(self.rows, self.cols) > side:
            raise InputError(f"a {self.size} board is past the limit of {side}x{side}")

    @cached_property
    def lines(self) -> Ints:
        """(lines, win): the cells of every row, column and diagonal stretch that wins."""
        last = self.win - 1
        lines = [
            [(row + i * down) * self.cols + col + i * right for i in range(self.win)]
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
            for row in range(self.rows - last * down)
            for col in range(self.cols)
            if 0 <= col + last * right < self.cols
        ]
        return read_only(np.array(lines))

    @cached_property
    def symmetries(self) -> Ints:
        """(symmetries, cells): `marks[symmetries[i]]` is a rotation or reflection of `marks`.

        The identity comes first. A square board has eight, an oblong four.
        """
        grid = np.arange(self.cells).reshape(self.rows, self.cols)
        images = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
        if self.rows == self.cols:
            images += [image.T for image in images]
        return read_only(np.array(list(dict.fromkeys(tuple(image.flat) for image in images))))

    @property
    def centre(self) -> int:
        """The middle cell, or the first of two or four."""
        return (self.rows - 1) // 2 * self.cols + (self.cols - 1) // 2

    def has_line(self, held: Bools) -> Bools:
        """(positions,): whether the cells that one side holds, (positions, cells), win."""
        return np.asarray(np.ascontiguousarray(held.T)[self.lines].all(axis=1).any(axis=0))

    def winning_moves(self, marks: Ints, side: int | Ints) -> Bools:
        """(positions, cells): the empty cells where a mark of `side` would complete a line.

        `side` is one side for all the positions, or one for each.
        """
        held = np.ascontiguousarray(side == marks.T)
        line, position = np.nonzero(held[self.lines].sum(axis=1, dtype=np.int8) == self.win - 1)
        in_such_a_line = np.zeros(marks.shape, dtype=bool)
        in_such_a_line[position[:, None], self.lines[line]] = True
        return np.asarray(in_such_a_line & (marks == EMPTY))

    def wins_and_threats(self, marks: Ints) -> tuple[Bools, Bools]:
        """Each (positions, cells): where the mover can complete a line, and where the other can."""
        sides = sides_to_move(marks)
        return self.winning_moves(marks, sides), self.winning_moves(marks, other(sides))

    def urgent_moves(self, marks: Ints) -> Bools:
        """(positions, cells): the winning moves, or else the blocks, or else all legal moves."""
        urgency = np.select([*self.wins_and_threats(marks), marks == EMPTY], [3, 2, 1], 0)
        return np.asarray(urgency == urgency.max(axis=1, keepdims=True))

    def in_play(self, marks: Ints) -> Bools:
        """(positions,): whether a game can reach the position and still go on."""
        marks = np.asfortranarray(marks)  # sums over a few cells are quickest this way round
        ahead = lead(marks)
        over = self.has_line(marks == X) | self.has_line(marks == O) | marks.all(axis=1)
        return np.asarray(((ahead == 0) | (ahead == 1)) & ~over)


def lead(marks: Ints) -> Ints:
    """(positions,): how many more marks X has than O."""
    signs = (marks == X).view(np.int8) - (marks == O).view(np.int8)
    return np.asarray(signs.sum(axis=-1, dtype=np.int16))


def swapped(marks: Ints) -> Ints:
    """The same positions with X and O exchanged."""
    return np.array([EMPTY, X, O], dtype=np.int8)[marks]


def other(side: Sides) -> Sides:
    return X + O - side


def side_after(moves: int) -> int:
    """The side to move once this many moves have been made."""
    return O if moves % 2 else X


def sides_to_move(marks: Ints) -> Ints:
    """(positions,): X or O for each position."""
    return np.where(np.count_nonzero(marks, axis=-1) % 2, O, X).astype(np.int8)


def own_view(marks: Ints, sides: Ints) -> Ints:
    """(positions, cells): 1 for the marks of each row's side, -1 for the opponent's, else 0."""
    own = marks == sides[:, None]
    return np.where(own, 1, np.where(marks == EMPTY, 0, -1)).astype(np.int8)
