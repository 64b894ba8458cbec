"""Every position still in play, in layers by the number of marks, and where each move leads.

All positions of a layer have the same number of legal moves, so anything known about moves is a
plain (positions, moves) array for each layer, and playing a move is one gather.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import EMPTY, Board, O, X, side_after
from qttt.game.keys import decode, place_values
from qttt.progress import track

OVER = -1  # the child of a move that ends the game: it picks the last entry of a per-row array


@dataclass(frozen=True)
class Layer:
    side: int  # the side to move
    keys: Ints  # (positions,) sorted
    cells: Ints  # (positions, moves) the legal cells, in order
    wins: Bools  # (positions, moves) whether the move completes a line
    child: Ints  # (positions, moves) the row in the next layer, or OVER
    copies: Ints  # (positions,) how many rotations and reflections the row stands for
    twin: Ints | None  # (positions, moves) the first move that mirrors this one; None if unshared

    def follow(self, per_child: Floats | Ints, over: float = 0) -> Floats:
        """(positions, moves): the next layer's entry after each move, `over` at the game's end."""
        return np.append(per_child, np.array(over, dtype=per_child.dtype))[self.child]

    def share(self, amounts: Floats | Ints, rows: Ints) -> Floats:
        """Give each move of `rows` the total amount of the moves that mirror it, itself included.

        The four corners of the empty board are one move, so they learn together.
        """
        if self.twin is None:
            return amounts.astype(float)
        group = self.twin[rows] + np.arange(0, amounts.size, amounts.shape[1])[:, None]
        return np.asarray(np.bincount(group.ravel(), amounts.ravel())[group], dtype=float)


@dataclass(frozen=True)
class Graph:
    board: Board
    symmetries: Ints  # (symmetries, cells) that the rows stand for; the identity alone if none
    layers: list[Layer]


def build_graph(board: Board, *, symmetry: bool = False) -> Graph:
    """Enumerate the game. With `symmetry`, the lowest key stands for all of its images."""
    board.require_table_size()
    symmetries = board.symmetries if symmetry else board.symmetries[:1]
    # (symmetries, cells): what a mark in each cell adds to the key of each image
    places = place_values(board.cells)[np.argsort(symmetries, axis=1)]
    bit = 1 << np.arange(board.cells, dtype=np.int32)
    row_of = np.zeros(3**board.cells, dtype=np.int32)  # (every key,) its row in its own layer
    row_of[0] = OVER  # no move leads to the empty board, so its key can mark the end of a game
    keys: Ints = np.zeros(1, dtype=np.int32)
    layers = []
    for depth in track(range(board.cells), "Listing positions"):
        if not len(keys):
            break
        side, marks = side_after(depth), decode(keys, board.cells)
        cells = (np.flatnonzero(marks == EMPTY) % board.cells).reshape(len(keys), -1)
        wins = _winning_sets(board)[((marks == side) @ bit)[:, None] | bit[cells]]
        images = places @ marks.T  # (symmetries, positions) keys
        after = images[0][:, None] + side * places[0][cells]  # (positions, moves) keys
        for image, place in zip(images[1:], places[1:], strict=True):
            np.minimum(after, image[:, None] + side * place[cells], out=after)
        after[wins | (depth == board.cells - 1)] = 0
        next_keys = _distinct(after)
        row_of[next_keys] = np.arange(len(next_keys))
        fixed = images == keys  # (symmetries, positions) whether the image is the position itself
        copies = (len(symmetries) // fixed.sum(axis=0)).astype(np.int8)
        twin = _twins(marks, cells, symmetries, fixed) if symmetry else None
        layers.append(Layer(side, keys, cells.astype(np.int8), wins, row_of[after], copies, twin))
        keys = next_keys
    return Graph(board, symmetries, layers)


def count_positions(board: Board) -> dict[int, int]:
    """How many positions in play have X, and O, to move, without listing them."""
    board.require_table_size()
    size = _cell_sets(board.cells).sum(axis=1)
    # (sizes, cell sets): whether the set has that size and no line ...
    harmless = (size == np.arange(board.cells + 1)[:, None]) & ~_winning_sets(board)
    inside = harmless.astype(np.int64)  # ... and how many such sets lie inside each set
    for cell in range(board.cells):
        halves = inside.reshape(board.cells + 1, -1, 2, 1 << cell)
        halves[:, :, 1] += halves[:, :, 0]
    counts = {X: 0, O: 0}
    for depth in range(board.cells):  # O's marks lie inside the complement of X's
        counts[side_after(depth)] += int(inside[depth // 2, ::-1][harmless[(depth + 1) // 2]].sum())
    return counts


def _cell_sets(cells: int) -> Bools:
    """(2**cells, cells): every set of cells. Bit i of the row number is cell i."""
    return ((np.arange(1 << cells)[:, None] >> np.arange(cells)) & 1).astype(bool)


@cache
def _winning_sets(board: Board) -> Bools:
    return board.has_line(_cell_sets(board.cells))


def _distinct(keys: Ints) -> Ints:
    """The sorted keys other than 0. Ticking them off is several times faster than sorting."""
    seen = np.zeros(int(keys.max()) + 1, dtype=bool)
    seen[keys] = True
    seen[0] = False
    return np.flatnonzero(seen).astype(np.int32)


def _twins(marks: Ints, cells: Ints, symmetries: Ints, fixed: Bools) -> Ints:
    twin = np.tile(np.arange(cells.shape[1], dtype=np.int8), (len(cells), 1))
    symmetry, rows = np.nonzero(fixed[1:])
    move_of_cell = np.cumsum(marks[rows] == EMPTY, axis=1, dtype=np.int8) - 1
    mirrored = symmetries[1 + symmetry[:, None], cells[rows]]
    np.minimum.at(twin, rows, np.take_along_axis(move_of_cell, mirrored, axis=1))
    return twin
