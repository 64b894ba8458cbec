"""Every position still in play, in layers by the number of marks, and where each move leads.

All positions of a layer have the same number of legal moves, so anything known about moves is a
plain (positions, moves) array for each layer, and playing a move is one gather.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import cast

import numpy as np

from qttt.arrays import A, Bools, Floats, Ints
from qttt.game.board import EMPTY, Board, O, X, side_after
from qttt.game.keys import decode, place_values
from qttt.progress import track

OVER = -1  # the child of a move that ends the game: it picks the last entry of a per-row array
_ENDED = 0  # no move leads to the empty board, so its key can stand for any finished game


@dataclass(frozen=True)
class Layer:
    side: int  # the side to move
    keys: Ints  # (positions,) sorted
    cells: Ints  # (positions, moves) the legal cells, in order
    wins: Bools  # (positions, moves) whether the move completes a line
    child: Ints  # (positions, moves) the row in the next layer, or OVER
    copies: Ints  # (positions,) how many rotations and reflections the row stands for
    twin: Ints | None  # (positions, moves) the first move that mirrors this one; None if unshared

    def follow(self, per_child: A, over: float = 0) -> A:
        """(positions, moves): the next layer's entry after each move, `over` at the game's end."""
        entries = np.append(per_child, np.array(over, dtype=per_child.dtype))
        return cast(A, entries.take(self.child.T).T)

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

    def all_keys(self) -> Ints:
        """(positions,): layer after layer."""
        return np.concatenate([layer.keys for layer in self.layers])

    def by_columns(self) -> "Graph":
        """The same in Fortran order, in which sums over a position's moves are much quicker."""
        turn = np.asfortranarray
        layers = [
            replace(each, cells=turn(each.cells), wins=turn(each.wins), child=turn(each.child))
            for each in self.layers
        ]
        return replace(self, layers=layers)


def build_graph(board: Board, *, symmetry: bool = False) -> Graph:
    """Enumerate the game. With `symmetry`, the lowest key stands for all of its images."""
    board.require_table_size()
    symmetries = board.symmetries if symmetry else board.symmetries[:1]
    # (symmetries, cells): what a mark in each cell adds to the key of each image
    places = place_values(board.cells)[np.argsort(symmetries, axis=1)]
    row_of = np.zeros(3**board.cells, dtype=np.int32)  # (every key,) its row in its own layer
    row_of[_ENDED] = OVER
    keys: Ints = np.zeros(1, dtype=np.int32)
    layers = []
    for depth in track(range(board.cells), "Listing positions"):
        if not len(keys):
            break
        side, marks = side_after(depth), decode(keys, board.cells)
        cells = _legal_cells(marks)
        wins = _completes_line(board, marks == side, cells)
        images = places @ marks.T  # (symmetries, positions) keys
        after = _keys_after(images, side * places, cells)
        after[wins | (depth == board.cells - 1)] = _ENDED
        next_keys = _distinct(after)
        row_of[next_keys] = np.arange(len(next_keys))
        fixed = images == keys  # (symmetries, positions) whether the image is the position itself
        copies = (len(symmetries) // fixed.sum(axis=0)).astype(np.int8)
        twin = _twins(marks, cells, symmetries, fixed) if symmetry else None
        layers.append(Layer(side, keys, cells, wins, row_of.take(after), copies, twin))
        keys = next_keys
    return Graph(board, symmetries, layers)


def _legal_cells(marks: Ints) -> Ints:
    """(positions, moves): the empty cells of positions that all have as many."""
    every_cell = np.broadcast_to(np.arange(marks.shape[1], dtype=np.int8), marks.shape)
    return np.asarray(every_cell.ravel().compress((marks == EMPTY).ravel()).reshape(len(marks), -1))


def _completes_line(board: Board, held: Bools, cells: Ints) -> Bools:
    """(positions, moves): whether adding each of `cells` to the `held` cells makes a line."""
    bit = 1 << np.arange(board.cells, dtype=np.int32)
    return np.asarray(_winning_sets(board).take((held @ bit)[:, None] | bit.take(cells)))


def _keys_after(images: Ints, added: Ints, cells: Ints) -> Ints:
    """(positions, moves): the lowest key among the images of the position after each move."""
    after: Ints = images[0][:, None] + added[0].take(cells)
    for image, place in zip(images[1:], added[1:], strict=True):
        np.minimum(after, image[:, None] + place.take(cells), out=after)
    return after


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
    """The sorted keys other than _ENDED. Ticking them off is several times faster than sorting."""
    seen = np.zeros(int(keys.max()) + 1, dtype=bool)
    seen[keys] = True
    seen[_ENDED] = False
    return np.flatnonzero(seen).astype(np.int32)


def _twins(marks: Ints, cells: Ints, symmetries: Ints, fixed: Bools) -> Ints:
    """(positions, moves): the first move that a symmetry of the position maps each move to."""
    twin = np.tile(np.arange(cells.shape[1], dtype=np.int8), (len(cells), 1))
    symmetry, rows = np.nonzero(fixed[1:])
    move_of_cell = np.cumsum(marks[rows] == EMPTY, axis=1, dtype=np.int8) - 1
    mirrored = symmetries[1 + symmetry[:, None], cells[rows]]
    np.minimum.at(twin, rows, np.take_along_axis(move_of_cell, mirrored, axis=1))
    return twin
