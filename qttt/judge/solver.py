"""The exact solver: minimax over the graph, from the last layer to the first.

A move's grade packs its result with best play and the moves left in the game, its own included:
HORIZON - moves for a win, moves - HORIZON for a loss, 0 for a draw. So the sign is the result,
and a higher grade is a faster win or a slower loss.
"""

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.graph import Graph
from qttt.game.rewards import line_value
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


def fixed_point(graph: Graph) -> list[Floats]:
    """For each layer, (positions, moves): the values that the tuned rule converges to."""
    board = graph.board
    value_of = np.zeros(2 * HORIZON)  # by grade; negative grades count from the end
    for moves in range(1, board.cells + 1):
        value_of[decisive_grade(moves)] = line_value(board, moves, drawn=False)
    values: list[Floats] = []
    for depth, grades in enumerate(solve(graph)):
        value_of[0] = line_value(board, board.cells - depth, drawn=True)
        values.append(value_of[grades])
    return values


def best_against_random(graph: Graph, win: float, loss: float, gamma: float) -> list[Floats]:
    """For each layer, (positions, moves): the values that the classic rule hovers around."""
    values: list[Floats] = []
    best = waiting = np.zeros(0)  # (positions,) of the layer below, for its mover and the other
    for layer in graph.layers[::-1]:
        values.append(np.where(layer.wins, win, layer.follow(waiting)))
        waiting = np.where(layer.wins, loss, gamma * layer.follow(best)).mean(axis=1)
        best = values[-1].max(axis=1)
    return values[::-1]
