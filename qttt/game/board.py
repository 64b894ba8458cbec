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
from itertools import product
from typing import TypeVar

import numpy as np

from qttt.arrays import Bools, Ints, read_only
from qttt.checks import text, whole
from qttt.errors import InputError, quoted

EMPTY, O, X = 0, 1, 2  # noqa: E741 - in the byte order of their letters
LETTERS = "-ox"
SIDES = {"x": X, "o": O}
SIDE_NAMES = {X: "X", O: "O"}
TINY_CELLS = 9
SMALL_CELLS = 12
MAX_TABLE_CELLS = 16
MAX_TRAINED_SIDE = 15
MAX_PLAYED_SIDE = 20  # which every Gomocup engine must accept

DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))  # of a line: its step down, and to the right
_SIZE = re.compile(
    r"""
    \s* (\d{1,18}) \s*    # the rows
    [xX\u00d7]            # a letter x, or the sign for times
    \s* (\d{1,18}) \s*    # the columns
    """,
    re.VERBOSE,
)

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
        """The board that `--board` and `--win` describe. `win` defaults to the shorter side."""
        size = "3x3" if size is None else text("board", size, example="3x4")
        if win is not None:
            win = whole("win", win)
        found = _SIZE.fullmatch(size)
        if not found:
            raise InputError(f"a board is written ROWSxCOLUMNS, such as 3x4, not {quoted(size)}")
        rows, cols = map(int, found.groups())
        if win is None:
            win = max(2, min(rows, cols))
        return cls(rows, cols, win)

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
        """Whether it has a few thousand positions at most.

        A small dense network can then learn them all, and keeping a copy of them costs nothing.
        """
        return self.cells <= TINY_CELLS

    @property
    def is_small(self) -> bool:
        """Whether the whole game is solved so quickly that even one look-up may do that."""
        return self.cells <= SMALL_CELLS

    @property
    def fits_table(self) -> bool:
        """Whether every position fits in memory, so that there can be a table and a solver."""
        return self.cells <= MAX_TABLE_CELLS

    @property
    def is_roomy(self) -> bool:
        """Whether games are long and values seldom tie, so that only random openings vary them."""
        return self.cells > 16

    @property
    def is_cramped(self) -> bool:
        """Whether a winning line all but spans the board, so that careful games are drawn."""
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
        """(lines, win): the cells of every stretch of a row, column or diagonal that wins."""
        lines = []
        for down, right in DIRECTIONS:
            for row, col in product(range(self.rows), range(self.cols)):
                squares = [(row + step * down, col + step * right) for step in range(self.win)]
                last_row, last_col = squares[-1]
                if last_row < self.rows and 0 <= last_col < self.cols:
                    lines.append([row * self.cols + col for row, col in squares])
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
        distinct = dict.fromkeys(tuple(image.flat) for image in images)  # one row has only two
        return read_only(np.array(list(distinct)))

    @property
    def centre(self) -> int:
        """The middle cell, or the first of two or four."""
        return (self.rows - 1) // 2 * self.cols + (self.cols - 1) // 2

    def has_line(self, held: Bools) -> Bools:
        """(positions,): whether the cells that one side holds, (positions, cells), have a line."""
        by_cell = np.ascontiguousarray(held.T)  # (cells, positions), which is quicker to gather
        is_complete = by_cell[self.lines].all(axis=1)  # (lines, positions)
        return np.asarray(is_complete.any(axis=0))

    def winning_moves(self, marks: Ints, side: int | Ints) -> Bools:
        """(positions, cells): the empty cells where a mark of `side` would complete a line.

        `side` is one side for all the positions, or one for each.
        """
        held = np.ascontiguousarray(side == marks.T)  # (cells, positions)
        counts = held[self.lines].sum(axis=1, dtype=np.int8)  # (lines, positions)
        line, position = np.nonzero(counts == self.win - 1)
        in_such_a_line = np.zeros(marks.shape, dtype=bool)
        in_such_a_line[position[:, None], self.lines[line]] = True
        return np.asarray(in_such_a_line & (marks == EMPTY))

    def wins_and_threats(self, marks: Ints) -> tuple[Bools, Bools]:
        """Each (positions, cells): where the mover can complete a line, and where the other can."""
        sides = sides_to_move(marks)
        return self.winning_moves(marks, sides), self.winning_moves(marks, other(sides))

    def urgent_moves(self, marks: Ints) -> Bools:
        """(positions, cells): the winning moves, or else the blocks, or else all legal moves."""
        wins, blocks = self.wins_and_threats(marks)
        urgency = np.select([wins, blocks, marks == EMPTY], [3, 2, 1], 0)
        return np.asarray(urgency == urgency.max(axis=1, keepdims=True))

    def in_play(self, marks: Ints) -> Bools:
        """(positions,): whether a game can reach the position and still go on."""
        marks = np.asfortranarray(marks)  # sums over a few cells are quickest this way round
        ahead = lead(marks)
        takes_turns = (ahead == 0) | (ahead == 1)
        is_over = self.has_line(marks == X) | self.has_line(marks == O) | marks.all(axis=1)
        return np.asarray(takes_turns & ~is_over)


def lead(marks: Ints) -> Ints:
    """(positions,): how many more marks X has than O."""
    signs = (marks == X).view(np.int8) - (marks == O).view(np.int8)
    return np.asarray(signs.sum(axis=-1, dtype=np.int16))


def swapped(marks: Ints) -> Ints:
    """The same positions with X and O exchanged."""
    return np.array([EMPTY, X, O], dtype=np.int8)[marks]


def other(side: Sides) -> Sides:
    """The opponent of a side, or of each side in an array."""
    return X + O - side


def side_after(moves: int) -> int:
    """The side to move once this many moves have been made."""
    return O if moves % 2 else X


def sides_to_move(marks: Ints) -> Ints:
    """(positions,): X or O for each position."""
    return np.where(np.count_nonzero(marks, axis=-1) % 2, O, X).astype(np.int8)


def own_view(marks: Ints, sides: Ints) -> Ints:
    """(positions, cells): 1 for the marks of each row's side, -1 for the opponent's, else 0."""
    is_own = marks == sides[:, None]
    return np.select([is_own, marks == EMPTY], [1, 0], -1).astype(np.int8)
