"""From values to moves: which moves are top-valued, and which of those is played."""

from dataclasses import dataclass

import numpy as np

from qttt.arrays import Bools, Floats, Ints
from qttt.game.graph import Graph, Layer

SMALL_CELLS = 12  # up to here a look-up may enumerate the game, for tie-breaks and outcomes


def top_valued(values: Floats) -> Bools:
    """Which moves share the highest value of their row. NaN, no value, is never among them."""
    return np.asarray(values == np.fmax.reduce(values, axis=-1, keepdims=True))


@dataclass(frozen=True)
class Policy:
    """How one side plays, and its exact chances against a uniformly random opponent."""

    moves: dict[int, Ints]  # for each of the side's layers, (positions,): the move's column
    win: float
    loss: float

    @property
    def draw(self) -> float:
        return max(0.0, round(1 - self.win - self.loss, 15))


def chances_after(layer: Layer, side: int, win: Floats, loss: Floats) -> tuple[Floats, Floats]:
    """(positions, moves): the chances of `side` after each move, given those in the next layer."""
    win_after, loss_after = layer.follow(win), layer.follow(loss)
    (win_after if layer.side == side else loss_after)[layer.wins] = 1
    return win_after, loss_after


def choose_moves(graph: Graph, top: list[Bools], side: int) -> Policy:
    """Among top-valued moves, take the one that beats a random opponent most often.

    The lowest cell settles what is still tied, and every tie above SMALL_CELLS. Where a position
    has no top-valued move, the chances are those of a random move.
    """
    moves = {}
    win = loss = np.zeros(0)  # (positions,) of the layer below: the chances of `side`
    for depth, layer in reversed(list(enumerate(graph.layers))):
        win_after, loss_after = chances_after(layer, side, win, loss)
        win, loss = win_after.mean(axis=1), loss_after.mean(axis=1)
        if layer.side == side:
            small = graph.board.cells <= SMALL_CELLS
            # Rounding keeps float noise from splitting chances that are equal.
            merit = np.where(top[depth], win_after.round(12), -1) if small else top[depth]
            moves[depth] = move = merit.argmax(axis=1)
            known = np.flatnonzero(top[depth].any(axis=1))
            win[known], loss[known] = win_after[known, move[known]], loss_after[known, move[known]]
    return Policy(moves, float(win[0]), float(loss[0]))
