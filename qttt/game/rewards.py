"""What moves earn, and so what a table's values mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from qttt.game.board import Board

PENALTY = -1.0  # what every move costs, the drawing move too
DISCOUNT = 0.9  # where alpha and gamma stop rising


LARGEST_SETTING = 1e9  # far beyond any that a run accepts


@dataclass(frozen=True)
class Rewards:
    """The scale of the tuned rule, where both sides learn in one table."""

    win: float  # what a winning move earns in place of the penalty
    penalty: float
    gamma: float  # the discount at the end of a run
    sign: int  # -1: the opponent's gain is the mover's loss

    @classmethod
    def of(cls, board: Board, settings: Mapping[str, Any]) -> "Rewards":
        """The rewards of a run's settings or a table's info. By default a win earns 9 on 3x3."""

        def given(name: str, default: float) -> float:
            value = settings.get(name)  # an info file may have been edited to hold anything
            is_sensible = isinstance(value, int | float) and abs(value) < LARGEST_SETTING
            return value if value is not None and is_sensible else default

        penalty = given("penalty", PENALTY)
        return cls(
            win=given("reward", board.cells * abs(penalty)),
            penalty=penalty,
            gamma=given("gamma", DISCOUNT),
            sign=-1 if given("negate", True) else 1,
        )

    def reach(self, board: Board) -> float:
        """The furthest from 0 that any value can be."""
        return abs(self.win) + board.cells * abs(self.penalty)

    def line_value(self, moves: int, *, drawn: bool) -> float:
        """The value of a move that ends the game in `moves` moves of both sides, itself included.

        Unless the game is drawn the last move wins: an odd count is a win, an even one a loss.
        """
        value = self.penalty if drawn else self.win
        for _ in range(moves - 1):
            value = self.penalty + self.gamma * self.sign * value
        return value


@dataclass(frozen=True)
class AgainstRandom:
    """The scale of an agent that counts a random opponent as part of the world."""

    win: float
    loss: float
    gamma: float
