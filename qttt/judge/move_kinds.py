"""One side's saved moves, each flagged by what the rules alone say of it.

In `xx-oo----` with X to move, cell 3 is flagged in `wins`. Cells 7, 8 and 9 are flagged in `risks`,
because O could then win at 6.
"""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Floats, Ints, only_value
from qttt.game.board import EMPTY, sides_to_move
from qttt.game.graph import Graph
from qttt.judge.results import Worth
from qttt.table.qtable import QTable, origin_of, saved_rows
from qttt.table.values import Rows

POLICY_SAMPLE = 5_000  # rows, which are all that 3x3 has


@dataclass(frozen=True)
class SavedMoves:
    """Every array is (moves,)."""

    values: Floats  # NaN where none is saved
    keys: Ints  # of the position that it is made in
    cells: Ints
    wins: Bools  # at once
    draws: Bools  # it fills the board, or the opponent's only reply does, with no win
    loses: Bools  # every reply wins
    risks: Bools  # some reply wins
    forks: Bools  # it passes over no win, and has one after every reply
    is_last: Bools  # it takes the last cell, or leaves only that

    @classmethod
    def of(cls, saved: Rows, graph: Graph, side: int) -> "SavedMoves":
        layers, parts = graph.layers, []
        for depth, (layer, values) in enumerate(zip(layers, saved.on_graph(graph), strict=True)):
            if layer.side != side:
                continue
            wins = layer.wins
            risks = loses = forks = np.zeros_like(wins)
            if later := layers[depth + 1 :]:
                risks, loses = (layer.follow(f(later[0].wins, axis=1)) for f in (np.any, np.all))
            if later[1:]:
                is_lost = np.all(later[0].follow(np.any(later[1].wins, axis=1)), axis=1)
                forks = layer.follow(is_lost) & ~wins.any(axis=1, keepdims=True)
            is_last = np.full(wins.shape, wins.shape[1] <= 2)
            keys, draws = np.broadcast_to(layer.keys[:, None], wins.shape), is_last & ~wins & ~risks
            parts.append((values, keys, layer.cells, wins, draws, loses, risks, forks, is_last))
        return cls(
            *(np.concatenate([each.ravel() for each in kind]) for kind in zip(*parts, strict=True))
        )

    @property
    def safe(self) -> Bools:
        """The moves before the last that neither win nor let the opponent win at once."""
        return ~(self.wins | self.risks | self.is_last)

    def saved(self, kind: Bools) -> Floats:
        """The values that the table has for the moves flagged in `kind`."""
        return np.asarray(self.values[kind & ~np.isnan(self.values)])


def worth_of(table: QTable, graph: Graph, side: int) -> Worth:
    """What is certain of the side's rewards and its start. Only small boards are searched."""
    if not graph.board.is_small or not has_values(table):
        return Worth(None, None, None, None)
    moves = SavedMoves.of(saved_rows(table), graph, side)
    kinds = (moves.wins, moves.draws, moves.loses)

    def value_of(kind: Bools) -> float | None:
        """One that every move of the kind has, and none of another. 0 may only be the start."""
        value, others = only_value(moves.values[kind]), np.any(kinds, axis=0) & ~kind
        return value if value and value not in moves.values[others] else None

    win, draw, loss = map(value_of, kinds)
    return Worth(win, draw, loss, certain_start(table, moves, side))


def certain_start(table: QTable, moves: SavedMoves, side: int) -> float | None:
    """The one value of all its occupied cells, if winning and losing moves still have it too."""
    if (origin := origin_of(table)) is None:
        return None
    own = (sides_to_move(origin.marks) == side) & table.board.in_play(origin.marks)
    filler = only_value(origin.values[own[:, None] & (origin.marks != EMPTY)])
    kinds = (moves.wins, moves.risks)
    is_start = filler is not None and all(filler in moves.values[kind] for kind in kinds)
    return filler if is_start else None


def has_values(table: QTable) -> bool:
    """False if it only says which move to play, or if time ran out before all was asked."""
    origin, values = origin_of(table), saved_rows(table).values[:POLICY_SAMPLE]
    is_ones_and_zeros = set(values[~np.isnan(values)].tolist()) == {0, 1}
    is_policy = is_ones_and_zeros and (values == 1).any(axis=1).all()
    return not (table.info.get("gives") == "moves" or is_policy or (origin and len(origin.unasked)))
