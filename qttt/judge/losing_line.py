"""Whether a side can be beaten, and how."""

import numpy as np

from qttt.arrays import Bools, Ints
from qttt.game.graph import Layer

_NEVER = 100  # more moves than any game has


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
    line, row = [], 0
    for depth in range(nearest[0]):
        move = steps[depth][row].argmin()
        line.append(int(layers[depth].cells[row, move]) + 1)
        row = layers[depth].child[row, move]
    return line
