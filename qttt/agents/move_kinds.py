"""One side's saved moves, each flagged by what the rules alone say of it.

In `xx-oo----` with X to move, cell 3 is flagged in `wins`. Cells 7, 8 and 9 are flagged in `risks`,
because O could then win at 6.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.graph import OVER, Graph, Layer
from qttt.table.values import Rows


@dataclass(frozen=True)
class Moves:
    """Every array is (moves,)."""

    values: Floats  # NaN where none is saved
    reply: Floats  # the opponent's highest value after it, if a reply wins; otherwise NaN
    keys: Ints  # of the position that it is made in
    cells: Ints
    wins: Bools  # at once
    draws: Bools  # it fills the board, or the opponent's only reply does, with no win
    loses: Bools  # every reply wins
    risks: Bools  # some reply wins
    is_last: Bools  # it takes the last cell, or leaves only that
    is_quiet: Bools  # its position has three moves or more, and none of them wins or risks

    @cached_property
    def saved(self) -> Bools:
        return np.asarray(~np.isnan(self.values))


def moves_of(saved: Rows, graph: Graph, side: int, most: int | None = None) -> Moves:
    """List a side's legal moves. With `most`, sample about that many positions of each layer."""
    parts = []
    for depth, layer in enumerate(graph.layers):
        if layer.side == side:
            rows = slice(None, None, len(layer.keys) // most + 1 if most else 1)
            replies = graph.layers[depth + 1] if depth + 1 < len(graph.layers) else None
            parts.append(_of_layer(saved, layer, rows, replies))
    return Moves(
        **{name: np.concatenate([part[name].ravel() for part in parts]) for name in parts[0]}
    )


def _of_layer(saved: Rows, layer: Layer, rows: slice, replies: Layer | None) -> dict[str, Any]:
    """The fields of `Moves`, each (positions, moves)."""
    keys, wins, child = layer.keys[rows], layer.wins[rows], layer.child[rows]
    values, reply = values_on(saved, layer, rows), np.full(wins.shape, np.nan)
    goes_on, empty_cells = child != OVER, wins.shape[1]
    risks, loses = np.zeros_like(wins), np.zeros_like(wins)
    if replies is not None:
        winning = replies.wins[child[goes_on]]  # (moves that go on, replies)
        risks[goes_on], loses[goes_on] = winning.any(axis=1), winning.all(axis=1)
        after, same = np.unique(child[risks], return_inverse=True)
        reply[risks] = np.fmax.reduce(values_on(saved, replies, after), axis=1)[same]
    is_last = np.full(wins.shape, empty_cells <= 2)
    is_quiet = ~(wins | risks | is_last).any(axis=1, keepdims=True)
    keys, is_quiet = (np.broadcast_to(each, wins.shape) for each in (keys[:, None], is_quiet))
    return {
        "values": values,
        "reply": reply,
        "keys": keys,
        "cells": layer.cells[rows],
        "wins": wins,
        "draws": is_last & ~wins & ~risks,
        "loses": loses,
        "risks": risks,
        "is_last": is_last,
        "is_quiet": is_quiet,
    }


def values_on(saved: Rows, layer: Layer, rows: slice | Ints = slice(None)) -> Floats:
    """(positions, moves): the saved values of these rows of a layer, or NaN."""
    at, is_saved = saved.find(layer.keys[rows])
    return np.where(is_saved[:, None], saved.values[at[:, None], layer.cells[rows]], np.nan)
