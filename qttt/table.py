"""QTable: the value of every legal move in every position, from the mover's side."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.errors import InputError
from qttt.game.board import SIDES, Board, sides_to_move
from qttt.game.graph import Graph, build_graph
from qttt.game.keys import decode, encode
from qttt.game.state import to_states
from qttt.policy import SMALL_CELLS, choose_moves, top_valued
from qttt.progress import track

if TYPE_CHECKING:
    import pandas as pd

DECIMALS = 6
Info = Mapping[str, object]


@dataclass(frozen=True, eq=False, repr=False)
class QTable:
    """A policy table. Get one from `qttt.generate` or `qttt.load`.

    Higher is better for the side to move. `len(table)` counts its positions, `board` is its
    board, `info` says how it was made, and `to_frame()` gives the values.
    """

    board: Board
    _keys: Ints  # (positions,) sorted
    _values: Floats  # (positions, cells), NaN at occupied cells and at moves without a value
    info: Info = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        return f"<QTable of {len(self):,} positions on {self.board}>"

    def to_frame(self, side: str | None = None) -> "pd.DataFrame":
        """The values, indexed by State, in columns A1, A2, ... with NaN for occupied cells.

        `side`, "x" or "o", keeps the positions with that side to move.
        """
        import pandas as pd  # slower to import than a table is to learn, so only on demand

        if side not in (None, *SIDES):
            raise InputError(f"side must be x or o, not {side!r}")
        rows = np.arange(len(self)) if side is None else self.rows_of(SIDES[side])
        states = pd.Index(to_states(self.marks(rows)), name="State")
        return pd.DataFrame(self.values(rows), index=states, columns=column_names(self.board))

    # What follows serves the rest of qttt, and works on arrays.

    def marks(self, rows: Ints | slice) -> Ints:
        return decode(self._keys[rows], self.board.cells)

    def values(self, rows: Ints | slice) -> Floats:
        return self._values[rows]

    def rows_of(self, side: int) -> Ints:
        return np.flatnonzero(self._sides == side)

    def find(self, keys: Ints) -> tuple[Ints, Bools]:
        """The row of each key, and whether the table really has it."""
        rows = np.searchsorted(self._keys, keys).clip(max=len(self) - 1)
        return rows, self._keys[rows] == keys

    def score(self, marks: Ints) -> Floats:
        """(positions, cells): the values of `marks`; all NaN where the table has no row."""
        rows, found = self.find(encode(marks))
        return np.where(found[:, None], self._values[rows], np.nan)

    def tabulate(self) -> "QTable":
        return self

    def on_graph(self, graph: Graph) -> list[Floats]:
        """For each layer, (positions, moves): the values; NaN where the table has none."""
        layers = []
        for layer in track(graph.layers, "Looking up values"):
            rows, found = self.find(layer.keys)
            values = self._values.take(rows[:, None] * self.board.cells + layer.cells)
            values[~found] = np.nan
            layers.append(values)
        return layers

    @cached_property
    def moves(self) -> Ints:
        """(positions,): the cell played in each row."""
        moves = top_valued(self._values).argmax(axis=1)
        if self.board.cells <= SMALL_CELLS:
            graph = build_graph(self.board)
            top = [top_valued(values) for values in self.on_graph(graph)]
            for side in SIDES.values():
                for depth, move in choose_moves(graph, top, side).moves.items():
                    layer = graph.layers[depth]
                    rows, found = self.find(layer.keys)
                    moves[rows[found]] = layer.cells[found, move[found]]
        return np.asarray(moves, dtype=np.int8)

    @cached_property
    def _sides(self) -> Ints:
        return sides_to_move(self.marks(slice(None)))


def column_names(board: Board) -> list[str]:
    return [f"A{cell + 1}" for cell in range(board.cells)]


def rounded(values: Floats) -> Floats:
    """Values as files hold them, so that ties are the same in memory and on disk."""
    return values.round(DECIMALS) + 0.0  # adding 0.0 turns -0.0 into 0.0


def table_from_graph(graph: Graph, q: list[Floats], info: Info) -> QTable:
    """The table of `q`, (positions, moves) for each layer, with every symmetry written out."""
    cells = graph.board.cells
    marks = decode(np.concatenate([layer.keys for layer in graph.layers]), cells)
    compact = np.full(marks.shape, np.nan)  # (graph rows, cells)
    compact[marks == 0] = rounded(np.concatenate([values.ravel() for values in q]))
    images = [encode(marks[:, symmetry]) for symmetry in graph.symmetries]
    keys, rows = np.unique(np.concatenate(images), return_inverse=True)
    values = np.empty((len(keys), cells))
    for index, symmetry in enumerate(track(list(graph.symmetries), "Filling the table")):
        values[rows[index * len(marks) :][: len(marks)]] = compact.take(symmetry, axis=1)
    return QTable(graph.board, keys, values, info)
