"""QTable: the value of every legal move in every position, from the mover's side."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from qttt.arrays import Bools, Floats, Ints, read_only
from qttt.checks import one_of
from qttt.game.board import SIDES, Board, sides_to_move
from qttt.game.graph import Graph
from qttt.game.keys import decode, encode
from qttt.game.state import to_states
from qttt.progress import track
from qttt.table.notebook import table_html
from qttt.table.origin import Origin
from qttt.table.provenance import Info, Provenance
from qttt.table.traits import Traits, table_traits

if TYPE_CHECKING:
    import pandas as pd

DECIMALS = 6
LARGEST = 1e100  # other people's values beyond this, infinite ones too, count as this


@dataclass(frozen=True, eq=False)
class Rows:
    """The arrays behind a table, for the rest of qttt. Nobody can write to them."""

    keys: Ints  # (positions,) sorted
    values: Floats  # (positions, cells), NaN at occupied cells and at moves without a value

    def marks(self, rows: Ints | slice = slice(None)) -> Ints:
        return decode(self.keys[rows], self.values.shape[1])

    def of_side(self, side: int) -> Ints:
        """The rows that have this side to move."""
        return np.flatnonzero(self._sides == side)

    def find(self, keys: Ints) -> tuple[Ints, Bools]:
        """The row of each key, and whether the table really has it."""
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return rows, self.keys[rows] == keys

    def on_graph(self, graph: Graph) -> Iterator[Floats]:
        """For each layer, (positions, moves): the values; NaN where the table has none."""
        for layer in track(graph.layers, "Looking up values"):
            rows, found = self.find(layer.keys)
            values = self.values.take(rows[:, None] * graph.board.cells + layer.cells)
            values[~found] = np.nan
            yield values

    @cached_property
    def _sides(self) -> Ints:
        return sides_to_move(self.marks())


class QTable:
    """A policy table, which never changes. Get one from `qttt.generate` or `qttt.load`.

    Higher is better for the side to move. `len(table)` counts its positions.
    """

    def __init__(
        self,
        board: Board,
        keys: Ints,
        values: Floats,
        info: Info | None = None,
        origin: Origin | None = None,
    ) -> None:
        self._board, self._info, self._origin = board, dict(info or {}), origin
        self._rows = Rows(read_only(keys), read_only(values))

    @property
    def board(self) -> Board:
        """Its `rows`, `cols` and `win`."""
        return self._board

    @property
    def info(self) -> Info:
        """How the table was made."""
        return deepcopy(self._info)

    def score(self, marks: Ints) -> Floats:
        """(positions, cells): the values of `marks`; all NaN where the table has no row."""
        rows, found = self._rows.find(encode(marks))
        return np.where(found[:, None], self._rows.values[rows], np.nan)

    def to_frame(self, side: str | None = None) -> "pd.DataFrame":
        """The values, indexed by State, in columns A1, A2, ... with NaN for occupied cells.

        `side`, "x" or "o", keeps the positions with that side to move.
        """
        import pandas as pd  # slower to import than a table is to learn, so only on demand

        stored = self._rows
        rows = np.arange(len(self))
        if side is not None:
            rows = stored.of_side(SIDES[one_of("side", side, SIDES)])
        states = pd.Index(to_states(stored.marks(rows)), name="State")
        return pd.DataFrame(stored.values[rows], index=states, columns=column_names(self.board))

    @property
    def _traits(self) -> Traits:
        return table_traits(provenance_of(self))

    def __len__(self) -> int:
        return len(self._rows.keys)

    def __repr__(self) -> str:
        return f"<QTable of {len(self):,} positions on {self.board}>"

    def _repr_html_(self) -> str:
        first = slice(6)
        states, values = to_states(self._rows.marks(first)), self._rows.values[first].tolist()
        return table_html(repr(self)[1:-1], column_names(self.board), states, values, len(self))


def rows_of(table: QTable) -> Rows:
    return table._rows


def origin_of(table: QTable) -> Origin | None:
    return table._origin


def provenance_of(table: QTable) -> Provenance:
    return Provenance.of(table._info)


def saved_rows(table: QTable) -> Rows:
    """The table as its file held it, with nothing filled in for absent moves."""
    if (origin := origin_of(table)) is None:
        return rows_of(table)
    keys, rows = np.unique(encode(origin.marks), return_index=True)
    return Rows(keys, origin.values[rows])


def column_names(board: Board) -> list[str]:
    return [f"A{cell + 1}" for cell in range(board.cells)]


def rounded(values: Floats) -> Floats:
    """Values as files hold them, so that ties are the same in memory and on disk."""
    return values.round(DECIMALS) + 0.0  # adding 0.0 turns -0.0 into 0.0


def top_valued(values: Floats) -> Bools:
    """Which moves share the highest value of their row. NaN, no value, is never among them."""
    return np.asarray(values == np.fmax.reduce(values, axis=-1, keepdims=True))


def table_from_graph(graph: Graph, q: list[Floats], info: Info) -> QTable:
    """The table of `q`, (positions, moves) for each layer, with every symmetry written out."""
    cells = graph.board.cells
    marks = decode(graph.all_keys(), cells)
    compact = np.full(marks.shape, np.nan)  # (graph rows, cells)
    compact[marks == 0] = np.concatenate([values.ravel() for values in q])
    images = [encode(marks[:, symmetry]) for symmetry in graph.symmetries]
    keys, rows = np.unique(np.concatenate(images), return_inverse=True)
    values = np.empty((len(keys), cells))
    for index, symmetry in enumerate(track(list(graph.symmetries), "Filling the table")):
        values[rows[index * len(marks) :][: len(marks)]] = compact.take(symmetry, axis=1)
    return QTable(graph.board, keys, values, info)
