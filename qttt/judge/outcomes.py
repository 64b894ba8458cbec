"""What a move leads to when both sides play their best from then on."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, Board
from qttt.game.graph import build_graph
from qttt.game.keys import encode
from qttt.game.rewards import line_value
from qttt.judge.solver import HORIZON, decisive_grade, solve

RESULTS = ("draw", "win", "loss")  # by the sign of a grade
UNKNOWN = -HORIZON  # below every grade


class Outcome(NamedTuple):
    result: str  # "win", "draw" or "loss", for the mover
    moves_left: int  # the mover's own moves until the game ends, this one included

    def __str__(self) -> str:
        return "draw" if self.result == "draw" else f"{self.result} in {self.moves_left}"


@lru_cache(maxsize=1 << 12)
def outcome_of(grade: int, empty_cells: int) -> Outcome:
    moves = HORIZON - abs(grade) if grade else empty_cells
    return Outcome(RESULTS[int(np.sign(grade))], (moves + 1) // 2)


class Oracle:
    """The solved game, asked about positions in play."""

    def __init__(self, board: Board) -> None:
        self._graph = build_graph(board)
        self._grades = solve(self._graph)

    def grades(self, marks: Ints) -> Ints:
        """(positions, cells): the grade of each move; UNKNOWN at occupied cells."""
        grades = np.full(marks.shape, UNKNOWN, dtype=np.int8)
        depths, keys = np.count_nonzero(marks, axis=1), encode(marks)
        for depth in set(depths.tolist()):
            layer, asked = self._graph.layers[depth], np.flatnonzero(depths == depth)
            rows = np.searchsorted(layer.keys, keys[asked])
            grades[asked[:, None], layer.cells[rows]] = self._grades[depth][rows]
        return grades


oracle = lru_cache(maxsize=1)(Oracle)


def told_grades(board: Board, marks: Ints, values: Floats) -> Ints:
    """(cells,): grades with no search, where a value is one of the tuned rule's fixed point."""
    empty = int((marks == EMPTY).sum())
    grades = np.full(board.cells, UNKNOWN, dtype=np.int8)
    grades[abs(values - line_value(board, empty, drawn=True)) < 1e-6] = 0
    for moves in range(1, empty + 1):
        grades[abs(values - line_value(board, moves, drawn=False)) < 1e-6] = decisive_grade(moves)
    return grades
