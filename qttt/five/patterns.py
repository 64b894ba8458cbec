"""A learned table of line patterns, and its plain evaluation. `puct.py` is the same, compiled.

For each empty cell and each of four directions, the eight neighbours within four cells make a
pattern. As digits in base 4 they give its number, so a move changes a number by one addition:

    neighbours   wall  -   x   x  [cell]  o   -   -   -
    digits        3    0   2   2          1   0   0   0

A pattern, seen from the side to move, shares a row of the table with its mirror image. A cell's
features are the ReLU of the sum of its four rows. Their sum over the board goes through two hidden
layers, which give the position's value and some weights. A move's score is those weights times
its cell's features. A cell with no stone in sight has no features, so any size of board will do.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, Board, O, X, sides_to_move

WALL = 3  # the digit of a neighbour that is off the board; the others are marks
OFFSETS = np.array([-4, -3, -2, -1, 1, 2, 3, 4])  # of the neighbours, in steps from the cell
PLACES = 4 ** np.arange(len(OFFSETS))
DIRECTIONS = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])  # down and to the right
FEATURES = 32  # of a cell
HIDDEN = 64  # units in each hidden layer
UNIT = 256  # the table is in 16-bit integers, so that sums are exact, and this many make 1

Table = Mapping[str, np.ndarray]  # "rows", and the "1.weight" and "1.bias" of layers 1 to 3


@cache
def patterns() -> Ints:
    """(rows, 8): the pattern of each row of the table, with X as the side to move."""
    digits = _all_digits()
    is_wall = digits == WALL
    # Going outwards from the cell, a wall is followed only by walls.
    is_possible = (np.diff(is_wall[:, :4].astype(int)) <= 0).all(axis=1)
    is_possible &= (np.diff(is_wall[:, 4:].astype(int)) >= 0).all(axis=1)
    stands_for_its_mirror = digits @ PLACES <= digits[:, ::-1] @ PLACES
    return np.asarray(digits[is_possible & stands_for_its_mirror])


@cache
def row_numbers() -> Ints:
    """(marks, pattern numbers): each pattern's row, when that mark is to move."""
    rows = np.zeros((X + 1, 4 ** len(OFFSETS)), dtype=np.uint16)
    with_marks_swapped = np.array([EMPTY, X, O, WALL])[patterns()]
    for side, digits in ((X, patterns()), (O, with_marks_swapped)):
        mirrored = digits[:, ::-1]
        rows[side, digits @ PLACES] = np.arange(len(digits))
        rows[side, mirrored @ PLACES] = np.arange(len(digits))
    return rows


@cache
def completes_five() -> Ints:
    """(pattern numbers,): a bit, 1 for O and 2 for X, if that mark in the cell would make five."""
    windows = np.lib.stride_tricks.sliding_window_view(_all_digits(), 4, axis=1)
    bits = np.zeros(len(windows), dtype=np.int8)
    for side in (O, X):
        has_four_in_a_row = (windows == side).all(axis=2).any(axis=1)
        bits[has_four_in_a_row] |= side
    return bits


def _all_digits() -> Ints:
    """(pattern numbers, 8): the digits of every number."""
    return np.asarray(np.arange(4 ** len(OFFSETS))[:, None] // PLACES % 4, dtype=np.int8)


@cache
def neighbours(board: Board) -> Ints:
    """(cells, directions, 8): each cell's neighbours, or `board.cells` if off the board."""
    steps = DIRECTIONS[:, None, :] * OFFSETS[:, None]  # (directions, 8, 2)
    rows, cols = np.divmod(np.arange(board.cells)[:, None, None], board.cols)
    rows = rows + steps[..., 0]
    cols = cols + steps[..., 1]
    is_inside = (rows >= 0) & (rows < board.rows) & (cols >= 0) & (cols < board.cols)
    return np.where(is_inside, rows * board.cols + cols, board.cells)


def with_a_wall(marks: Ints) -> Ints:
    """(cells + 1,): the marks, and then the WALL that every neighbour off the board points to."""
    return np.concatenate([marks, [WALL]])


def pattern_numbers(board: Board, marks: Ints) -> Ints:
    """(cells, directions): the number of each pattern in one position, (cells,)."""
    return np.asarray(with_a_wall(marks)[neighbours(board)] @ PLACES)


def evaluate(table: Table, board: Board, marks: Ints) -> tuple[float, Floats]:
    """Return a position's value for the mover before tanh, and each cell's score, (cells,)."""
    rows = row_numbers()[sides_to_move(marks), pattern_numbers(board, marks)]
    features = np.maximum(table["rows"][rows].sum(axis=1), 0) / UNIT  # (cells, features)
    features[marks != EMPTY] = 0
    hidden = features.sum(axis=0)
    for layer in "12":
        hidden = np.maximum(hidden @ table[f"{layer}.weight"] + table[f"{layer}.bias"], 0)
    outputs = hidden @ table["3.weight"] + table["3.bias"]
    return float(outputs[-1]), np.where(marks == EMPTY, features @ outputs[:-1], np.nan)
