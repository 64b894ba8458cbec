"""The values of moves as arrays, and what a table's file held besides them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from qttt.arrays import Bools, Floats, Ints, in_order
from qttt.game.board import Board, O, X, sides_to_move
from qttt.game.graph import Graph, Layer
from qttt.game.keys import decode
from qttt.progress import track

DECIMALS = 6
NO_MOVE = -1  # in place of a cell, where a player has no value
LARGEST = 1e100  # other people's values beyond this, infinite ones too, count as this
OUR_NAMES = {X: "X", O: "O"}
MAX_NAMED = 8  # of the things left out, in the line for people; the report has them all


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

        def on_layer(layer: Layer) -> Floats:
            rows, found = self.find(layer.keys)
            values = self.values.take(rows * graph.board.cells + layer.cells.T).T
            values[~found] = np.nan
            return values

        each = map if graph.board.is_small else in_order
        return each(on_layer, track(graph.layers, "Looking up values"))

    @cached_property
    def _sides(self) -> Ints:
        return sides_to_move(self.marks())


def column_names(board: Board) -> list[str]:
    return [f"A{cell + 1}" for cell in range(board.cells)]


def rounded(values: Floats) -> Floats:
    """Values as files hold them, so that ties are the same in memory and on disk."""
    return values.round(DECIMALS) + 0.0  # adding 0.0 turns -0.0 into 0.0


def top_valued(values: Floats) -> Bools:
    """Which moves share the highest value of their row. NaN, no value, is never among them."""
    return np.asarray(values == np.fmax.reduce(values, axis=-1, keepdims=True))


def first_top(values: Floats) -> Ints:
    """(positions,): the first cell with its row's highest value, or NO_MOVE."""
    top = top_valued(values)
    return np.where(top.any(axis=1), top.argmax(axis=1), NO_MOVE)


@dataclass(frozen=True)
class OtherReading:
    """A reading of someone else's table that the file cannot rule out."""

    why: str
    layout: str  # the parts of a layout that choose it
    read: Callable[[], Any]  # gives the file's QTable in that reading, or None if it has none
    is_for_low_wins: bool = False  # whether it is worth a word only where wins are rated low


class Notation(Protocol):
    """How someone's code is called, and how it writes a move."""

    def call(self, state: str, cell: int) -> str:
        """The call for this state, ready to paste, and that it gave this cell, from 1."""

    def move(self, cell: int) -> str:
        """A cell, from 1."""

    def mark(self, side: int) -> str: ...


@dataclass(frozen=True, eq=False)
class Origin:
    marks: Ints  # (rows, cells) every saved row, finished games too, as if X had opened
    values: Floats  # (rows, cells) as saved, at occupied cells too; NaN where there was none
    # For an agent that was sampled, `values` has how often it made each move.
    # For someone else's table: how it was read, as `layout` takes it and in words.
    layout: str | None = None
    account: str = ""
    left_out: tuple[str, ...] = ()  # the columns and parts of the file that were not used
    notes: tuple[str, ...] = ()  # for the report: how an agent was asked
    other_readings: tuple[OtherReading, ...] = ()
    has_our_marks: bool = True  # whether the file, too, calls the first player X
    has_positions: bool = False  # whether it has a value for each position, and not for each move
    in_words: str = ""  # the layout alone, as the account begins
    # For each side, -1 if it takes the lowest value, so that `values` has the file's negated.
    signs: Mapping[int, int] = field(default_factory=lambda: {X: 1, O: 1})
    # The rest is for someone's code.
    notation: Notation | None = None
    unchecked: tuple[int, ...] = ()  # the sides that there was no time to check for chance
    unsettled: tuple[int, ...] = ()  # those of them whose own play was not checked either
    why_unchecked: str | None = None
    failures: Mapping[int, str] = field(default_factory=dict)  # why it has no answer as a side
    unasked: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))  # their keys

    @property
    def side_names(self) -> dict[int, str]:
        """What to call the sides, so that a file's own X and O are never contradicted."""
        return OUR_NAMES if self.has_our_marks else {X: "the first player", O: "the second player"}


def left_out_line(names: Sequence[str]) -> str:
    more = [f"{len(names) - MAX_NAMED:,} more"] if len(names) > MAX_NAMED else []
    return f"Left out: {'; '.join([*names[:MAX_NAMED], *more])}."
