"""The exact solver: minimax over the graph, from the last layer to the first.

A move's grade packs its result with best play and the moves left in the game, its own included:
HORIZON - moves for a win, moves - HORIZON for a loss, 0 for a draw. So the sign is the result,
and a higher grade is a faster win or a slower loss.
"""

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.graph import Graph
from qttt.game.rewards import AgainstRandom, Rewards
from qttt.progress import track

HORIZON = 64


def decisive_grade(moves: int) -> int:
    """The grade of a move after which someone wins, `moves` moves from now."""
    return HORIZON - moves if moves % 2 else moves - HORIZON


def solve(graph: Graph) -> list[Ints]:
    """For each layer, (positions, moves): the grade of every move."""
    grades: list[Ints] = []
    best = np.zeros(0, dtype=np.int8)  # (positions,) of the layer below
    for layer in track(graph.layers[::-1], "Solving"):
        one_move_earlier = np.sign(best) - best  # the other side's view, a move further away
        grade = layer.follow(one_move_earlier).astype(np.int8)
        grade[layer.wins] = decisive_grade(1)
        grades.append(grade)
        best = grade.max(axis=1)
    return grades[::-1]


def fixed_point(graph: Graph, scale: Rewards | AgainstRandom) -> list[Floats]:
    """For each layer, (positions, moves): the values that a rule on this scale converges to."""
    values: list[Floats] = []
    best = waiting = np.zeros(0)  # (positions,) of the layer below, for its mover and the other
    for layer in graph.layers[::-1]:
        if isinstance(scale, Rewards):
            later = scale.penalty + scale.gamma * scale.sign * layer.follow(best)
        else:
            later = layer.follow(waiting)
            waiting = np.where(layer.wins, scale.loss, scale.gamma * layer.follow(best)).mean(
                axis=1
            )
        values.append(np.where(layer.wins, scale.win, later))
        best = values[-1].max(axis=1)
    return values[::-1]
