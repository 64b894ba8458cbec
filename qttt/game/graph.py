"""Every position still in play, in layers by the number of marks, and where each move leads.

All positions of a layer have the same number of legal moves, so anything known about moves is a
plain (positions, moves) array for each layer, and playing a move is one gather.
"""

from dataclasses import dataclass
from functools import cache
from typing import cast

import numpy as np

from qttt.arrays import A, Bools, Floats, Ints, keep_freed_memory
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
        """(positions, moves): for each move, the entry of `per_child` for the position after it.

        `per_child` has an entry for each position of the next layer. A last move gets `over`.
        """
        entries = np.append(per_child, np.array(over, dtype=per_child.dtype))
        return cast(A, entries[self.child])

    def share(self, amounts: Floats | Ints, rows: Ints) -> Floats:
        """Give each move of `rows` the total amount of the moves that mirror it, itself included.

        The four corners of the empty board are one move, so they learn together.
        """
        if self.twin is None:
            return amounts.astype(float)
        row_starts = np.arange(0, amounts.size, amounts.shape[1])
        groups = row_starts[:, None] + self.twin[rows]  # (rows, moves) a number that twins share
        totals = np.bincount(groups.ravel(), weights=amounts.ravel())
        return np.asarray(totals[groups], dtype=float)


@dataclass(frozen=True)
class Graph:
    board: Board
    symmetries: Ints  # (symmetries, cells) that the rows stand for; the identity alone if none
    layers: list[Layer]

    def all_keys(self) -> Ints:
        """(positions,): the keys of all positions, layer after layer."""
        return np.concatenate([layer.keys for layer in self.layers])


def build_graph(board: Board, *, symmetry: bool = False, by_columns: bool = False) -> Graph:
    """List every position of the game. With `symmetry`, the lowest key stands for its images.

    With `by_columns` the arrays are in Fortran order, in which sums over a row are quicker.
    """
    board.require_table_size()
    if not board.is_small:
        keep_freed_memory()  # for this work and all that follows, which goes a few MB at a time
    symmetries = board.symmetries if symmetry else board.symmetries[:1]
    # (symmetries, cells): what a mark in each cell adds to the key of each image
    places = place_values(board.cells)[np.argsort(symmetries, axis=1)]
    row_of = np.zeros(3**board.cells, dtype=np.int32)  # (every key,) its row in its own layer
    row_of[_ENDED] = OVER

    keys: Ints = np.zeros(1, dtype=np.int32)  # of the layer; at first only the empty board
    layers = []
    for depth in track(range(board.cells), "Listing positions"):
        if not len(keys):
            break
        side = side_after(depth)
        marks = decode(keys, board.cells)
        cells = _legal_cells(marks)
        if by_columns:  # and so is every array that is indexed by these
            cells = np.asfortranarray(cells)
        wins = _completes_line(board, marks == side, cells)

        # (symmetries, positions): the key of each image. The first is the position itself.
        images = np.vstack([keys, places[1:] @ marks.T])
        after = _keys_after(images, side * places, cells)
        fills_the_board = depth == board.cells - 1
        after[wins | fills_the_board] = _ENDED
        next_keys = _distinct(after)
        row_of[next_keys] = np.arange(len(next_keys))

        is_itself = images == keys  # (symmetries, positions) whether the image is the position
        copies = (len(symmetries) // is_itself.sum(axis=0)).astype(np.int8)
        twin = _twins(marks, cells, symmetries, is_itself) if symmetry else None
        child = row_of[after]
        layers.append(Layer(side, keys, cells, wins, child, copies, twin))
        keys = next_keys
    return Graph(board, symmetries, layers)


def _legal_cells(marks: Ints) -> Ints:
    """(positions, moves): the empty cells of positions that all have as many."""
    every_cell = np.broadcast_to(np.arange(marks.shape[1], dtype=np.int8), marks.shape)
    is_empty = marks == EMPTY
    empty_cells = every_cell.ravel().compress(is_empty.ravel())
    return np.asarray(empty_cells.reshape(len(marks), -1))


def _completes_line(board: Board, held: Bools, cells: Ints) -> Bools:
    """(positions, moves): whether adding each of `cells` to the `held` cells makes a line."""
    bits = 1 << np.arange(board.cells, dtype=np.int32)
    held_sets = held @ bits  # (positions,)
    sets_after = held_sets[:, None] | bits[cells]  # (positions, moves)
    return np.asarray(_winning_sets(board)[sets_after])


def _keys_after(images: Ints, added: Ints, cells: Ints) -> Ints:
    """(positions, moves): the lowest key among the images of the position after each move.

    `added`, (symmetries, cells), is what the mover's mark in each cell adds to each image's key.
    """
    lowest: Ints = images[0][:, None] + added[0][cells]
    for image, added_to_image in zip(images[1:], added[1:], strict=True):
        after = image[:, None] + added_to_image[cells]
        np.minimum(lowest, after, out=lowest)
    return lowest


def count_positions(board: Board) -> dict[int, int]:
    """Count the positions in play that have X, and O, to move, without listing them.

    A position is a set of cells for X with no line, and such a set for O among the other cells.
    """
    board.require_table_size()
    sizes = _cell_sets(board.cells).sum(axis=1)  # (cell sets,)
    has_size = sizes == np.arange(board.cells + 1)[:, None]  # (sizes, cell sets)
    is_harmless = has_size & ~_winning_sets(board)
    # Reversing the order of the sets turns each into its complement.
    harmless_outside = _count_inside(is_harmless, board.cells)[:, ::-1]

    counts = {X: 0, O: 0}
    for depth in range(board.cells):
        x_marks, o_marks = (depth + 1) // 2, depth // 2
        counts[side_after(depth)] += int(harmless_outside[o_marks, is_harmless[x_marks]].sum())
    return counts


def _count_inside(flags: Bools, cells: int) -> Ints:
    """(any, cell sets): for each set of cells, how many of its subsets are flagged."""
    inside = flags.astype(np.int64)
    for cell in range(cells):
        # Each set that has the cell takes in the count of the same set without it.
        by_that_cell = inside.reshape(len(flags), -1, 2, 1 << cell)
        by_that_cell[:, :, 1] += by_that_cell[:, :, 0]
    return inside


def _cell_sets(cells: int) -> Bools:
    """(2**cells, cells): every set of cells. Bit i of the row number is cell i."""
    return ((np.arange(1 << cells)[:, None] >> np.arange(cells)) & 1).astype(bool)


@cache
def _winning_sets(board: Board) -> Bools:
    """(2**cells,): whether each set of cells has a line."""
    return board.has_line(_cell_sets(board.cells))


def _distinct(keys: Ints) -> Ints:
    """The sorted keys other than _ENDED. Ticking them off is several times faster than sorting."""
    seen = np.zeros(int(keys.max()) + 1, dtype=bool)
    seen[keys] = True
    seen[_ENDED] = False
    return np.flatnonzero(seen).astype(np.int32)


def _twins(marks: Ints, cells: Ints, symmetries: Ints, is_itself: Bools) -> Ints:
    """(positions, moves): the first move that a symmetry of the position maps each move to."""
    positions, moves = cells.shape
    twin = np.tile(np.arange(moves, dtype=np.int8), (positions, 1))  # at first, each move itself

    # Each pair is a position and a symmetry, other than the identity, that leaves it as it is.
    symmetry, rows = np.nonzero(is_itself[1:])
    mirrored_cells = symmetries[1 + symmetry[:, None], cells[rows]]  # (pairs, moves)
    move_of_cell = np.cumsum(marks[rows] == EMPTY, axis=1, dtype=np.int8) - 1  # (pairs, cells)
    mirrored_moves = np.take_along_axis(move_of_cell, mirrored_cells, axis=1)
    np.minimum.at(twin, rows, mirrored_moves)
    return twin
