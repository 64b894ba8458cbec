"""One side's saved moves, each flagged by what the rules alone say of it.

In `xx-oo----` with X to move, cell 3 is flagged in `wins`. Cells 7, 8 and 9 are flagged in `risks`,
because O could then win at 6.
"""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Floats, Ints, only_value
from qttt.game.board import EMPTY, sides_to_move
from qttt.game.graph import Graph, Layer
from qttt.judge.asked import asking_of
from qttt.judge.results import Worth
from qttt.table.qtable import QTable, saved_of, saved_rows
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
        """Flag every move of the side, and pair it with its saved value."""
        layers = []
        for depth, values in enumerate(saved.on_graph(graph)):
            if graph.layers[depth].side == side:
                layers.append(_flagged(values, graph.layers[depth:]))
        joined = {
            name: np.concatenate([layer[name].ravel() for layer in layers]) for name in layers[0]
        }
        return cls(**joined)

    @property
    def safe(self) -> Bools:
        """The moves before the last that neither win nor let the opponent win at once."""
        return ~(self.wins | self.risks | self.is_last)

    def saved(self, kind: Bools) -> Floats:
        """The values that the table has for the moves flagged in `kind`."""
        return np.asarray(self.values[kind & ~np.isnan(self.values)])


def _flagged(values: Floats, layers: list[Layer]) -> dict[str, np.ndarray]:
    """The fields of SavedMoves for the first of these layers, each as (positions, moves)."""
    layer = layers[0]
    wins = layer.wins
    risks = loses = forks = np.zeros_like(wins)
    if len(layers) > 1:
        replies = layers[1]
        risks = layer.follow(np.any(replies.wins, axis=1))
        loses = layer.follow(np.all(replies.wins, axis=1))
    if len(layers) > 2:
        can_win_next = np.any(layers[2].wins, axis=1)
        has_no_defence = np.all(replies.follow(can_win_next), axis=1)
        forks = layer.follow(has_no_defence) & ~wins.any(axis=1, keepdims=True)
    is_last = np.full(wins.shape, wins.shape[1] <= 2)
    return {
        "values": values,
        "keys": np.broadcast_to(layer.keys[:, None], wins.shape),
        "cells": layer.cells,
        "wins": wins,
        "draws": is_last & ~wins & ~risks,
        "loses": loses,
        "risks": risks,
        "forks": forks,
        "is_last": is_last,
    }


def worth_of(table: QTable, graph: Graph, side: int) -> Worth:
    """What is certain of the side's rewards and its start. Only small boards are searched."""
    if not graph.board.is_small or not has_values(table):
        return Worth(None, None, None, None)
    moves = SavedMoves.of(saved_rows(table), graph, side)
    is_decided = moves.wins | moves.draws | moves.loses

    def value_of(kind: Bools) -> float | None:
        """The value that every move of the kind has, and none of another kind."""
        value = only_value(moves.values[kind])
        if not value or value in moves.values[is_decided & ~kind]:  # 0 may only be the start
            return None
        return value

    return Worth(
        win=value_of(moves.wins),
        draw=value_of(moves.draws),
        loss=value_of(moves.loses),
        start=certain_start(table, moves, side),
    )


def certain_start(table: QTable, moves: SavedMoves, side: int) -> float | None:
    """The one value of all its occupied cells, if winning and losing moves still have it too."""
    saved = saved_of(table)
    if saved is None:
        return None
    is_own_row = (sides_to_move(saved.marks) == side) & table.board.in_play(saved.marks)
    is_occupied = saved.marks != EMPTY
    filler = only_value(saved.values[is_own_row[:, None] & is_occupied])
    if filler is None:
        return None
    is_start = filler in moves.values[moves.wins] and filler in moves.values[moves.risks]
    return filler if is_start else None


def has_values(table: QTable) -> bool:
    """False if it only says which move to play, or if time ran out before all was asked."""
    if table.traits.gives_moves or len(asking_of(table).unasked):
        return False
    values = saved_rows(table).values[:POLICY_SAMPLE]
    is_ones_and_zeros = set(values[~np.isnan(values)].tolist()) == {0, 1}
    is_policy = is_ones_and_zeros and (values == 1).any(axis=1).all()
    return not is_policy
