"""How long an engine may think. All times are in seconds."""

from dataclasses import dataclass
from math import inf

MOVES_TO_GO = 20  # a move takes this part of the time left, which so never runs out
# What is kept back for answering, and for a busy machine: a share of the time, and a fixed part.
SPARE_SHARE, SPARE = 0.1, 0.02


@dataclass
class Clock:
    turn: float = 1.0  # for each move, until a manager says otherwise; 0 means at once
    match: float | None = None  # for each game; 0 means no limit
    left: float | None = None  # of the game, if the manager has said
    used: float = 0.0  # in this game

    def new_game(self) -> None:
        if self.used:
            self.left, self.used = None, 0.0

    def spend(self, seconds: float) -> None:
        self.used += seconds
        if self.left is not None:
            self.left -= seconds

    @property
    def for_this_move(self) -> float:
        return (1 - SPARE_SHARE) * min(self.turn, self._remaining / MOVES_TO_GO) - SPARE

    @property
    def _remaining(self) -> float:
        if self.left is None:
            return self.match - self.used if self.match else inf
        is_unlimited = self.match == 0 and self.left <= 0  # some managers send 0 for both
        return inf if is_unlimited else self.left
