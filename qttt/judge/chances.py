"""What can happen to a side: its exact results against a random opponent, and a game it loses."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.graph import Graph, Layer
from qttt.table.values import top_valued

_NEVER = 100  # more moves than any game has


@dataclass(frozen=True)
class Rates:
    """The chances to win, draw and lose a game."""

    win: float
    draw: float
    loss: float


def against_random(graph: Graph, side: int, played: Mapping[int, Bools | Floats]) -> Rates:
    """Work out the side's exact chances against a uniformly random opponent.

    `played` has, for each layer of `side`, (positions, moves): its moves, or their odds.
    """
    win: Floats = np.zeros(0)  # (positions,) of the layer below: the chances of `side`
    loss: Floats = np.zeros(0)
    for depth, layer in reversed(list(enumerate(graph.layers))):
        taken = played.get(depth)
        win = _mean(_chance_after(layer, win, layer.side == side), taken)
        loss = _mean(_chance_after(layer, loss, layer.side != side), taken)
    rates = (win[0], max(0, 1 - win[0] - loss[0]), loss[0])
    return Rates(*(round(float(rate), 14) for rate in rates))  # the last digits are float noise


def best_traps(graph: Graph, side: int, top: list[Bools]) -> dict[int, Bools]:
    """For each layer of `side`, (positions, moves): the top-valued moves that win most often.

    Where no move is top-valued, play counts as random.
    """
    moves = {}
    win: Floats = np.zeros(0)
    for depth, layer in reversed(list(enumerate(graph.layers))):
        after = _chance_after(layer, win, layer.side == side)
        win = _mean(after, None)
        if layer.side == side:
            # Rounding keeps float noise from splitting chances that are equal.
            moves[depth] = top_valued(np.where(top[depth], after.round(12), np.nan))
            known = np.flatnonzero(top[depth].any(axis=1))
            win[known] = after[known, moves[depth][known].argmax(axis=1)]
    return moves


def _chance_after(layer: Layer, below: Floats, by_this_mover: bool) -> Floats:
    """(positions, moves): the chance that a given side wins, after each move.

    `below` is that chance in the next layer. `by_this_mover` says whether that side is to move.
    """
    chance = layer.follow(below)
    if by_this_mover:
        chance[layer.wins] = 1
    return chance


def _mean(chances: Floats, taken: Bools | Floats | None) -> Floats:
    """(positions,): the mean chance over the moves that are taken, or over all of them."""
    if taken is None:
        return np.asarray(np.einsum("ij->i", chances) / chances.shape[1])
    return np.asarray(np.einsum("ij,ij->i", chances, taken) / taken.sum(axis=1))


def losing_line(layers: list[Layer], allowed: dict[int, Bools]) -> list[int] | None:
    """The shortest game lost by the side that may play the `allowed` moves in its layers."""
    steps: list[Ints] = []  # for each layer, (positions, moves): the moves until that loss
    nearest = np.zeros(0, dtype=np.int8)
    for depth, layer in reversed(list(enumerate(layers))):
        distance = layer.follow(nearest + 1, over=_NEVER).astype(np.int8)
        if depth in allowed:
            distance[~allowed[depth]] = _NEVER
        else:
            distance[layer.wins] = 1
        steps.insert(0, distance)
        nearest = distance.min(axis=1)
    if nearest[0] >= _NEVER:
        return None

    line = []
    row = 0
    for depth in range(nearest[0]):
        move = steps[depth][row].argmin()
        line.append(int(layers[depth].cells[row, move]) + 1)
        row = layers[depth].child[row, move]
    return line
