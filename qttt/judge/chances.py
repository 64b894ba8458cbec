"""Exact results against a uniformly random opponent, and the moves that make the most of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.graph import Graph, Layer


@dataclass(frozen=True)
class Rates:
    """The chances to win, draw and lose a game."""

    win: float
    draw: float
    loss: float


def against_random(graph: Graph, side: int, played: Mapping[int, Bools | Floats]) -> Rates:
    """`played` has, for each layer of `side`, (positions, moves): its moves, or their odds."""
    win: Floats = np.zeros(0)  # (positions,) of the layer below: the chances of `side`
    loss: Floats = np.zeros(0)
    for depth, layer in reversed(list(enumerate(graph.layers))):
        taken = played.get(depth)
        win = _mean(_chance_after(layer, win, layer.side == side), taken)
        loss = _mean(_chance_after(layer, loss, layer.side != side), taken)
    return Rates(float(win[0]), max(0.0, round(float(1 - win[0] - loss[0]), 15)), float(loss[0]))


def best_traps(graph: Graph, side: int, top: list[Bools]) -> dict[int, Ints]:
    """For each layer of `side`, (positions,): the top-valued move that wins most often.

    The first move settles what is still tied. Where none is top-valued, play counts as random.
    """
    moves = {}
    win: Floats = np.zeros(0)
    for depth, layer in reversed(list(enumerate(graph.layers))):
        after = _chance_after(layer, win, layer.side == side)
        win = _mean(after, None)
        if layer.side == side:
            # Rounding keeps float noise from splitting chances that are equal.
            moves[depth] = move = np.where(top[depth], after.round(12), -1).argmax(axis=1)
            known = np.flatnonzero(top[depth].any(axis=1))
            win[known] = after[known, move[known]]
    return moves


def _chance_after(layer: Layer, below: Floats, by_this_mover: bool) -> Floats:
    """(positions, moves): the chance of a win, given that in the layer below, and whose it is."""
    chance = layer.follow(below)
    if by_this_mover:
        chance[layer.wins] = 1
    return chance


def _mean(chances: Floats, taken: Bools | Floats | None) -> Floats:
    if taken is None:
        return np.asarray(np.einsum("ij->i", chances) / chances.shape[1])
    return np.asarray(np.einsum("ij,ij->i", chances, taken) / taken.sum(axis=1))
