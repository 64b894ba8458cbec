"""What tables and networks have in common. Looking up, playing and proving need only this."""

from typing import Protocol, runtime_checkable

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.errors import InputError
from qttt.game.board import EMPTY, Board
from qttt.game.graph import build_graph
from qttt.game.keys import decode
from qttt.progress import chunks
from qttt.table.provenance import Info
from qttt.table.qtable import LARGEST, QTable, rows_of, table_from_graph
from qttt.table.traits import Traits


class Player(Protocol):
    """Anything that scores the legal moves of a position, from the mover's side."""

    @property
    def board(self) -> Board: ...

    @property
    def info(self) -> Info:
        """How the player was made."""

    def score(self, marks: Ints) -> Floats:
        """(positions, cells): each move's value for the mover; NaN where it has none."""


@runtime_checkable
class Tabulated(Protocol):
    """A player of ours that has a quicker way to its table than being asked everywhere."""

    @property
    def _traits(self) -> Traits: ...

    def tabulate(self) -> QTable: ...


def tabulate(player: Player) -> QTable:
    """The values of all of a player's positions at once."""
    if isinstance(player, QTable):
        return player
    return player.tabulate() if isinstance(player, Tabulated) else ask_everywhere(player)


def ask_everywhere(player: Player, *, symmetric: bool = False) -> QTable:
    """`symmetric` promises that mirror images score alike, so only one of each is asked about."""
    board = player.board
    graph = build_graph(board, symmetry=symmetric)
    marks = decode(graph.all_keys(), board.cells)
    parts = (marks[part] for part in chunks(len(marks), "Asking the player", size=2_048))
    legal = np.concatenate([scores(player, part)[part == EMPTY] for part in parts])
    ends = np.cumsum([layer.cells.size for layer in graph.layers])
    whole = rows_of(table := table_from_graph(graph, np.split(legal, ends[:-1]), player.info))
    valued = ~np.isnan(whole.values).all(axis=1)
    if valued.all():
        return table
    if not valued.any():
        raise InputError("the player has no value for any move")
    return QTable(board, whole.keys[valued], whole.values[valued], player.info)


def scores(player: Player, marks: Ints) -> Floats:
    """`player.score`, with nothing at occupied cells whatever the player says of them."""
    values = np.asarray(player.score(marks), dtype=float)
    if values.shape != marks.shape:
        raise InputError(f"score gave an array of shape {values.shape}, not {marks.shape}")
    return np.where(marks == EMPTY, values.clip(-LARGEST, LARGEST), np.nan)
