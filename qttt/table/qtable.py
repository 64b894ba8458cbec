"""Players, which score the legal moves of a position, and the table that any of them can fill.

Looking up, playing, matching and proving are written once, against `BasePlayer`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np

from qttt.arrays import Floats, Ints, in_order, read_only
from qttt.checks import named, one_of
from qttt.errors import InputError
from qttt.game.board import EMPTY, LETTERS, SIDES, Board
from qttt.game.graph import Graph, build_graph
from qttt.game.keys import decode, encode
from qttt.game.state import to_states
from qttt.progress import chunks
from qttt.table.saved import Saved
from qttt.table.traits import NO_TRAITS, Traits
from qttt.table.values import LARGEST, Rows, column_names, first_top

if TYPE_CHECKING:
    import pandas as pd

Info = Mapping[str, Any]
BATCH = 2_048  # positions that a player is asked about at once
NETWORK = "network"  # the method that a table's info records, if a network's values filled it


class Player(Protocol):
    """Anything that scores the legal moves of a position, from the mover's side."""

    @property
    def board(self) -> Board: ...

    @property
    def info(self) -> Info: ...

    def score(self, marks: Ints) -> Floats: ...


class BasePlayer(ABC):
    """A Player as qttt works with it. Each kind overrides what it does in a way of its own."""

    noun = "player"  # what messages call it
    is_network = False  # whose last decimal may depend on the batch, so it is asked one at a time
    is_search = False  # which is too slow to be asked about every position for one look-up
    is_code = False  # someone's function or program, which may answer otherwise next time
    is_symmetric = False  # whether mirror images are sure to score alike

    def __init__(self, board: Board, info: Info, traits: Traits = NO_TRAITS) -> None:
        self._board = board
        self._info = dict(info)
        self._traits = traits

    def __repr__(self) -> str:
        return f"<{self.noun} on {self.board}>"

    @property
    def board(self) -> Board:
        """Its `rows`, `cols` and `win`."""
        return self._board

    @property
    def info(self) -> Info:
        """How it was made."""
        return deepcopy(self._info) | self.traits.as_info()

    @property
    def traits(self) -> Traits:
        return self._traits

    @property
    def guesses(self) -> bool:
        """Whether a game goes on at random where it has no values.

        Someone else's agent meets positions that it never saw. A gap in our own table is damage.
        """
        return self.is_code or self.traits.layout is not None

    @abstractmethod
    def score(self, marks: Ints) -> Floats:
        """(positions, cells): each move's value for the mover; NaN where it has none."""

    def tabulate(self) -> "QTable":
        """Return a table of its values in every position where it has any."""
        graph = build_graph(self.board, symmetry=self.is_symmetric)
        marks = decode(graph.all_keys(), self.board.cells)
        legal_values = []
        for batch in chunks(len(marks), "Asking the player", size=BATCH):
            legal_values.append(self.score(marks[batch])[marks[batch] == EMPTY])
        whole = rows_of(table_from_graph(graph, legal_values, {}))

        has_value = ~np.isnan(whole.values).all(axis=1)
        if not has_value.any():
            raise InputError("the player has no value for any move")
        rows = slice(None) if has_value.all() else has_value  # a slice makes no copy
        return QTable(
            self.board, whole.keys[rows], whole.values[rows], self.info, traits=self.traits
        )

    def survey(self, seconds: float | None, needed: Sequence[int], first_only: bool) -> "QTable":
        """The table to judge. Code is asked for up to so long, and about the `needed` sides first.

        With `first_only`, it is known to play the first of its equal moves.
        """
        return self.tabulate()

    def confirmed(self) -> "BasePlayer":
        """The same player, once its files have been checked in full for edits."""
        return self

    def on_board(self, board: Board) -> Self:
        """The same player on a board of another size, or itself if it fits no other."""
        return self

    def searching(self, positions: int) -> "BasePlayer":
        """The same player, looking at up to so many positions for each move."""
        raise InputError(f"{named('search')} applies to networks, not to a {self.noun}")

    def at_its_best(self) -> "BasePlayer":
        """The same player, as strong as it can be without keeping a person waiting."""
        return self

    def proved(self, values: Floats) -> Ints:
        """For each of its values: +n or -n if that proves a win or a loss in n moves, else 0."""
        return np.zeros(values.shape, dtype=int)

    def best_cells(self, marks: Ints) -> Ints:
        """(positions,): the first top-valued cell, or NO_MOVE."""
        return first_top(self.score(marks))


class OutsidePlayer(BasePlayer):
    """Someone's own Player, whose scores are checked."""

    def __init__(self, player: Player) -> None:
        super().__init__(player.board, player.info, Traits.recorded_in(player.info))
        self._player = player

    def score(self, marks: Ints) -> Floats:
        values = np.asarray(self._player.score(marks), dtype=float)
        if values.shape != marks.shape:
            raise InputError(f"score gave an array of shape {values.shape}, not {marks.shape}")
        return np.where(marks == EMPTY, values.clip(-LARGEST, LARGEST), np.nan)


class QTable(BasePlayer):
    """A policy table, which never changes. Get one from `qttt.generate` or `qttt.load`.

    Higher is better for the side to move. `len(table)` counts its positions.
    """

    noun = "table"

    def __init__(
        self,
        board: Board,
        keys: Ints,
        values: Floats,
        info: Info,
        saved: Saved | None = None,
        traits: Traits = NO_TRAITS,
    ) -> None:
        super().__init__(board, info, traits)
        self._rows = Rows(read_only(keys), read_only(values))
        self._saved = saved

    def score(self, marks: Ints) -> Floats:
        """(positions, cells): the values of `marks`; all NaN where the table has no row."""
        rows, found = self._rows.find(encode(marks))
        return np.where(found[:, None], self._rows.values[rows], np.nan)

    def tabulate(self) -> "QTable":
        return self

    def to_frame(self, side: str | None = None, *, empty: str = "-") -> "pd.DataFrame":
        """The values, indexed by State, in columns A1, A2, ... with NaN for occupied cells.

        `side`, "x" or "o", keeps the positions with that side to move. `empty` is the letter for
        an empty cell in a state: "-", or "_" as in the CSVs.
        """
        import pandas as pd  # slower to import than a table is to learn, so only on demand

        stored = self._rows
        rows = np.arange(len(self))
        if side is not None:
            rows = stored.of_side(SIDES[one_of("side", side, SIDES)])
        letters = LETTERS.replace("-", one_of("empty", empty, ("_", "-")))
        states = pd.Index(to_states(stored.marks(rows), letters), name="State")
        return pd.DataFrame(stored.values[rows], index=states, columns=column_names(self.board))

    def __len__(self) -> int:
        return len(self._rows.keys)

    def __repr__(self) -> str:
        return f"<QTable of {len(self):,} positions on {self.board}>"

    def _repr_html_(self) -> str:
        """Its size and its first rows, for a notebook."""
        first = slice(6)
        head = QTable(self.board, self._rows.keys[first], self._rows.values[first], {})
        rows = head.to_frame().to_html(na_rep="", float_format="{:.3f}".format)
        return f"<p>{repr(self).strip('<>')}</p>{rows}"


def rows_of(table: QTable) -> Rows:
    """The table's arrays. They are for the rest of qttt, and so are no attribute for users."""
    return table._rows


def saved_of(table: QTable) -> Saved | None:
    """What the table's source held, if that was kept."""
    return table._saved


def saved_rows(table: QTable) -> Rows:
    """The table as its file held it, with nothing filled in for absent moves."""
    saved = saved_of(table)
    if saved is None:
        return rows_of(table)
    keys, rows = np.unique(encode(saved.marks), return_index=True)
    return Rows(keys, saved.values[rows])


def rows_of_graph(graph: Graph, q: list[Floats]) -> tuple[Ints, Floats]:
    """The marks and the values, each (graph rows, cells), of `q` with its array for each layer."""
    marks = decode(graph.all_keys(), graph.board.cells)
    values = np.full(marks.shape, np.nan)
    values[marks == EMPTY] = np.concatenate([layer.ravel() for layer in q])
    return marks, values


def table_from_graph(graph: Graph, q: list[Floats], info: Info) -> QTable:
    """The table of `q`, (positions, moves) for each layer, with every symmetry written out."""
    marks, distinct_values = rows_of_graph(graph, q)
    images = [encode(marks[:, symmetry]) for symmetry in graph.symmetries]
    every_key = np.sort(np.concatenate(images))
    keys = every_key[np.diff(every_key, prepend=-1) > 0]  # some positions are their own images

    values = np.empty((len(keys), graph.board.cells))

    def fill_in(part: slice) -> None:
        for symmetry, image in zip(graph.symmetries, images, strict=True):
            rows = np.searchsorted(keys, image[part])
            values[rows] = distinct_values[part].take(symmetry, axis=1)

    # No two parts have an image in common, so two cores can fill them in at once.
    list(in_order(fill_in, chunks(len(marks), "Filling the table")))
    return QTable(graph.board, keys, values, info)
