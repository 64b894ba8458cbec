"""The values of moves as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.board import Board, sides_to_move
from qttt.game.graph import Graph, Layer
from qttt.game.keys import decode
from qttt.progress import track

DECIMALS = 6
NO_MOVE = -1  # in place of a cell, where a player has no value
LARGEST = 1e100  # other people's values beyond this, infinite ones too, count as this


@dataclass(frozen=True, eq=False)
class Rows:
    """The arrays behind a table, with a row for each position. Nobody can write to them."""

    keys: Ints  # (positions,) sorted
    values: Floats  # (positions, cells), NaN at occupied cells and at moves without a value

    def marks(self, rows: Ints | slice = slice(None)) -> Ints:
        """(rows, cells): the positions of these rows, or of all."""
        return decode(self.keys[rows], self.values.shape[1])

    def of_side(self, side: int) -> Ints:
        """The numbers of the rows that have this side to move."""
        return np.flatnonzero(self._sides == side)

    def find(self, keys: Ints) -> tuple[Ints, Bools]:
        """The row of each key, and whether the table really has that key."""
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return rows, self.keys[rows] == keys

    def on_graph(self, graph: Graph) -> Iterator[Floats]:
        """For each layer, (positions, moves): the values, with NaN where the table has none."""
        return map(self._on_layer, track(graph.layers, "Looking up values"))

    def _on_layer(self, layer: Layer) -> Floats:
        rows, found = self.find(layer.keys)
        values = np.empty(layer.cells.shape, order="F")  # so that a row's max is quick to find
        row_starts = rows * self.values.shape[1]  # in the flat values, where `take` is quick
        for move, cells in enumerate(layer.cells.T):
            values[:, move] = self.values.take(row_starts + cells)
        values[~found] = np.nan
        return values

    @cached_property
    def _sides(self) -> Ints:
        return sides_to_move(self.marks())


def column_names(board: Board) -> list[str]:
    """The names of a table's columns: A1 for the value of playing cell 1, and so on."""
    return [f"A{cell + 1}" for cell in range(board.cells)]


def rounded(values: Floats) -> Floats:
    """The values as files hold them, so that ties are the same in memory and on disk."""
    return values.round(DECIMALS) + 0.0  # adding 0.0 turns -0.0 into 0.0


def value_for_gaps(lowest: float) -> float:
    """What a CSV has for a legal move with no value: a whole number below the table's lowest."""
    margin = max(1, abs(lowest) / 1e9)  # taking 1 from a huge float would leave it as it is
    return float(np.floor(lowest - margin))


def as_in_a_csv(value: float) -> str:
    """A value with the decimals of a CSV, and without its last zeros."""
    return f"{value:z.{DECIMALS}f}".rstrip("0").removesuffix(".")


def top_valued(values: Floats) -> Bools:
    """Flag the moves that share the highest value of their row. NaN is never among them."""
    return np.asarray(values == np.fmax.reduce(values, axis=-1, keepdims=True))


def first_top(values: Floats) -> Ints:
    """(positions,): the first cell with its row's highest value, or NO_MOVE."""
    top = top_valued(values)
    return np.where(top.any(axis=1), top.argmax(axis=1), NO_MOVE)
