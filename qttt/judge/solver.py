"""The exact solver: minimax over the graph, from the last layer to the first.

A move's grade packs its result with best play and the moves left in the game, its own included:
HORIZON - moves for a win, moves - HORIZON for a loss, 0 for a draw. So the sign is the result,
and a higher grade is a faster win or a slower loss.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from qttt.arrays import Floats, Ints
from qttt.game.board import EMPTY, Board
from qttt.game.graph import Graph, build_graph
from qttt.game.keys import encode
from qttt.game.rewards import AgainstRandom, Rewards
from qttt.progress import track

HORIZON = 64
RESULT_OF_SIGN = ("draw", "win", "loss")  # of a grade
UNKNOWN = -HORIZON  # below every grade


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
            after_each_reply = np.where(layer.wins, scale.loss, scale.gamma * layer.follow(best))
            waiting = after_each_reply.mean(axis=1)
        values.append(np.where(layer.wins, scale.win, later))
        best = values[-1].max(axis=1)
    return values[::-1]


class Outcome(NamedTuple):
    result: str  # "win", "draw" or "loss", for the mover
    moves_left: int  # the mover's own moves until the game ends, this one included

    def __str__(self) -> str:
        return "draw" if self.result == "draw" else f"{self.result} in {self.moves_left}"


@lru_cache(maxsize=1 << 12)
def outcome_of(grade: int, empty_cells: int) -> Outcome:
    return Outcome(RESULT_OF_SIGN[int(np.sign(grade))], int(moves_left(grade, empty_cells)))


def moves_left(grades: Ints | int, empty_cells: Ints | int) -> Ints:
    """The mover's own moves until the game ends. A draw fills the board."""
    by_both_sides = np.where(grades == 0, empty_cells, HORIZON - np.abs(grades))
    return np.asarray((by_both_sides + 1) // 2)


class Oracle:
    """The solved game, asked about positions in play."""

    def __init__(self, board: Board) -> None:
        self.graph = build_graph(board, by_columns=True)
        self.by_layer = solve(self.graph)  # (positions, moves) grades

    def grades(self, marks: Ints) -> Ints:
        """(positions, cells): the grade of each move; UNKNOWN at occupied cells."""
        return self._pick(self.by_layer, marks)

    def losing_replies(self, marks: Ints) -> Ints:
        """(positions, cells): how many of the opponent's replies to each move lose by force."""
        return self._pick(self._losing_replies, marks)

    @cached_property
    def _losing_replies(self) -> list[Ints]:
        counts = [(grades < 0).sum(axis=1) for grades in self.by_layer[1:]]
        counts.append(np.zeros(0, dtype=int))  # no position follows the last layer
        layers = zip(self.graph.layers, counts, strict=True)
        return [layer.follow(count).astype(np.int8) for layer, count in layers]

    def _pick(self, by_layer: list[Ints], marks: Ints) -> Ints:
        """(positions, cells): the entries of `by_layer` for these positions."""
        picked = np.full(marks.shape, UNKNOWN, dtype=np.int8)
        depths = np.count_nonzero(marks, axis=1)
        keys = encode(marks)
        for depth in np.flatnonzero(np.bincount(depths)):
            layer = self.graph.layers[depth]
            asked = np.flatnonzero(depths == depth)
            rows = np.searchsorted(layer.keys, keys[asked])
            picked[asked[:, None], layer.cells[rows]] = by_layer[depth][rows]
        return picked


_small_oracle = lru_cache(maxsize=2)(Oracle)


def oracle(board: Board) -> Oracle:
    """Solve the board. A small one is kept for the next caller; a big one takes too much memory."""
    return _small_oracle(board) if board.is_small else Oracle(board)


def proved_grades(moves: Ints) -> Ints:
    """The grades of a search's proofs: wins and losses within so many moves, and 0 for none."""
    known = (moves != 0) & (abs(moves) < HORIZON)
    return np.where(known, np.sign(moves) * HORIZON - moves, UNKNOWN)


def grades_from_values(rewards: Rewards, marks: Ints, values: Floats) -> Ints:
    """(positions, cells): grades with no search, where a value is one of the fixed point's."""
    empty = (marks == EMPTY).sum(axis=1, keepdims=True)
    grades = np.full(marks.shape, UNKNOWN, dtype=np.int8)
    lines = _line_values(rewards, marks.shape[1])
    if lines is None:
        return grades
    drawn, decided = lines
    grades[abs(values - drawn[empty - 1]) < 1e-6] = 0
    for moves, value in enumerate(decided, 1):
        grades[(abs(values - value) < 1e-6) & (moves <= empty)] = decisive_grade(moves)
    return grades


@lru_cache
def _line_values(rewards: Rewards, cells: int) -> tuple[Floats, Floats] | None:
    """The values of drawn and of decided lines of 1 to `cells` moves.

    None unless they rank as their outcomes do, clearly enough for six decimals: otherwise the
    fixed point does not follow the best line, or two outcomes share a value. Nor may one be 0,
    the value of a move never tried.
    """
    lengths = range(1, cells + 1)
    drawn = np.array([rewards.line_value(moves, drawn=True) for moves in lengths])
    decided = np.array([rewards.line_value(moves, drawn=False) for moves in lengths])

    losses = decided[1::2]  # from the worst to the best
    wins = decided[::2][::-1]  # likewise
    are_ranked = all((np.diff([*losses, draw, *wins]) > 1e-5).all() for draw in drawn)
    none_is_zero = (abs(np.append(drawn, decided)) > 1e-5).all()
    return (drawn, decided) if are_ranked and none_is_zero else None
