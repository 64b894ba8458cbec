"""The built-in players of `qttt match`."""

from collections.abc import Callable

import numpy as np

from qttt.arrays import Ints
from qttt.game.board import EMPTY, Board, other, sides_to_move
from qttt.game.rollout import Mover, pick_any
from qttt.judge.outcomes import oracle

# To `counter`, a line is worth this many times more with each mark, and blocking one is worth
# this share of extending one as long.
GROWTH, DEFENCE = 12.0, 0.4


def random(board: Board, rng: np.random.Generator) -> Mover:
    """Any legal move."""
    return lambda marks: pick_any(marks == EMPTY, rng)


def tactical(board: Board, rng: np.random.Generator) -> Mover:
    """Wins at once if it can, else blocks, else plays at random."""
    return lambda marks: pick_any(board.urgent_moves(marks), rng)


def counter(board: Board, rng: np.random.Generator) -> Mover:
    """Wins or blocks if it can, else counts the marks in the open lines through each cell."""
    belongs = np.zeros((len(board.lines), board.cells))
    np.put_along_axis(belongs, board.lines, 1, axis=1)

    def move(marks: Ints) -> Ints:
        side = int(sides_to_move(marks)[0])
        own, theirs = ((marks == s) @ belongs.T for s in (side, other(side)))  # (games, lines)
        lines = (theirs == 0) * GROWTH**own + (own == 0) * DEFENCE * GROWTH**theirs
        worth = np.where(board.urgent_moves(marks), lines @ belongs, -1)
        return pick_any(np.isclose(worth, worth.max(axis=1, keepdims=True)), rng)

    return move


def perfect(board: Board, rng: np.random.Generator) -> Mover:
    """Any of the solver's best moves: the fastest win, else a draw, else the slowest loss."""
    solved = oracle(board)

    def move(marks: Ints) -> Ints:
        grades = solved.grades(marks)
        return pick_any(grades == grades.max(axis=1, keepdims=True), rng)

    return move


BUILT_IN: dict[str, Callable[[Board, np.random.Generator], Mover]] = {
    "random": random,
    "tactical": tactical,
    "counter": counter,
    "perfect": perfect,
}
