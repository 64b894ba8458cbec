"""The built-in players of `qttt match`, and tables and networks as movers."""

from collections.abc import Callable

import numpy as np

from qttt.arrays import Ints
from qttt.game.board import EMPTY, Board, other, sides_to_move
from qttt.game.rollout import Mover, pick_any
from qttt.judge.outcomes import oracle
from qttt.player import Player, best_moves


def random(board: Board, rng: np.random.Generator) -> Mover:
    """Any legal move."""
    return lambda marks: pick_any(marks == EMPTY, rng)


def tactical(board: Board, rng: np.random.Generator) -> Mover:
    """Wins at once if it can, else blocks, else plays at random."""

    def move(marks: Ints) -> Ints:
        side = int(sides_to_move(marks)[0])
        allowed = marks == EMPTY
        for urgent in (board.winning_moves(marks, other(side)), board.winning_moves(marks, side)):
            allowed = np.where(urgent.any(axis=1, keepdims=True), urgent, allowed)
        return pick_any(allowed, rng)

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
    "perfect": perfect,
}


def mover_of(player: Player, rng: np.random.Generator, *, vary_ties: bool) -> Mover:
    """Plays what `qttt move` plays or, with `vary_ties`, any top-valued move."""

    def move(marks: Ints) -> Ints:
        _, top, cells = best_moves(player, marks)
        return pick_any(top, rng) if vary_ties else cells

    return move
